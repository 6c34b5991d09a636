description: Take the table that DB Browser for SQLite shows out into a workbook
params: {file: orders}
steps:
  - {command: click, target: Browse Data}
  - {command: read_table, target: customer, path: "{{file}}.xlsx"}

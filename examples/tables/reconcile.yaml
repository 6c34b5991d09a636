description: Say whether an invoice is filed in the folder that Thunar shows
params: {invoice: {pattern: "[0-9]{4}"}}
setup:
  - {command: press, key: ctrl+2, expect: Size, note: the list view}
steps:
  - {command: read_table, into: files, target: Size, columns: [Name, Size]}
  - command: for_each
    in: files
    as: file
    steps:
      - command: if
        when: {value: "{{file.Name}}", equals: "{{invoice}}.txt"}
        then:
          - command: if
            when: {value: "{{file.Size}}", equals: 0 bytes}
            then: [{command: stop, outcome: empty}]
            else: [{command: stop, outcome: filed}]
  - {command: stop, outcome: missing}

description: Add an entry to the open KeePassXC database
params: {title: Carrier, user: greta.lind, url: "https://carrier.example"}
steps:
  - {command: menu, path: Entries > New Entry}
  - {command: type, target: Title, text: "{{title}}"}
  - {command: type, target: Username, text: "{{user}}"}
  - {command: type, target: Password, text: "{{secret:ENTRY}}"}
  - {command: type, target: URL, text: "{{url}}"}
  - {command: click, target: OK, expect: {gone: Add entry}}

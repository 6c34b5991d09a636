steps:
  - {command: menu, path: Business > Customer > New Customer}
  - {command: type, target: Company Name, text: "{{company}}"}
  - {command: type, target: Address, text: "{{street}}"}
  - {command: click, target: OK, expect: {gone: Company Name}}
  - {command: menu, path: File > Save}

steps:
  - {command: click, target: "{{user}}", expect: Change user}
  - {command: check, target: Staff status, scroll: down}
  - {command: type, target: First name, text: "{{first}}", scroll: up}
  - {command: type, target: Email address, text: "{{email}}", scroll: down}
  - {command: press, key: enter, expect: was changed successfully}

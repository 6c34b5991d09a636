steps:
  - {command: click, target: "{{user}}", expect: Change user}
  - {command: type, target: First name, text: "{{first}}"}
  - {command: type, target: Email address, text: "{{email}}"}
  - {command: check, target: Staff status, scroll: down}
  - {command: click, target: SAVE, scroll: down, expect: was changed successfully}

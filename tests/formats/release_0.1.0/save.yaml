version: 1
description: Save the name "Ada"
params:
  name: Ada
steps:
  - command: type
    target:
      label: Name
      neighbours: [Delete, Password, Save]
      image: save.images/name-9d8878.png
      at: [153, 43, 395, 27]
    text: "{{name}}"
  - command: click
    target: {text: Save, neighbours: [Agree, Count, Name], image: save.images/save-845bf3.png, at: [81, 231, 37, 12]}
    expect: {line: Saved}
  - command: expect
    text: Saved

version: 1
description: Save an order for "Ann Lee".
params:
  customer: Ann Lee
vetted: true
steps:
  - command: type
    target: {label: Customer, image: routine.images/customer-750bef.png}
    text: "{{customer}}"
  - command: type
    target: {label: PIN, image: routine.images/pin-9b4403.png}
    text: "{{secret:PIN}}"
  - command: click
    target: {text: Save, image: routine.images/save-dc2116.png}
    expect: {line: "Saved for {{customer}}"}

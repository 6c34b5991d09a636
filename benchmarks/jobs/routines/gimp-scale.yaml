steps:
  - {command: menu, path: Image > Scale Image}
  - {command: type, target: Width, text: "{{width}}"}
  - {command: click, target: Scale, expect: {gone: Interpolation}}
  - {command: menu, path: File > Overwrite photo.png}

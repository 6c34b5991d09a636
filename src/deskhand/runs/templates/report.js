// Follows viewer.js in report.html, where each frame is already in the page.
const pictures = new Map([...document.querySelectorAll("img[data-frame]")].map((image) => [image.dataset.frame, image]));
localiseTimes(document);
new Viewer(document.querySelector(".viewer"), (name) => pictures.get(name)?.src).update();

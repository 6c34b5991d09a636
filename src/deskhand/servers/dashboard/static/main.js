// The page's frame: which view is shown, the theme, and whether the dashboard is there.
import { callForAttention } from "./attention.js";
import { dropStrayClicks, el, icon, toast } from "./dom.js";
import { showHistory } from "./history.js";
import { link, request, runPage } from "./server.js";
import * as fleet from "./views/fleet.js";
import * as home from "./views/home.js";
import * as run from "./views/run.js";
import * as studio from "./views/studio.js";

// `#/NAME/ARGUMENT/MORE` calls `show(main, ARGUMENT, signal, MORE)` of that view. The signal is aborted when the view
// is left. A view that exports `menu = {label, icon}` gets a link.
const VIEWS = { "": home, runs: run, studio, fleet };

const main = document.querySelector("main");
let leaving;

function route() {
  const [, name = "", argument = "", more = ""] = location.hash.split("/");
  const known = Object.hasOwn(VIEWS, name) ? name : "";
  leaving?.abort();
  leaving = new AbortController();
  main.replaceChildren();
  document.body.dataset.view = known || "home";
  for (const item of document.querySelectorAll("nav a")) item.ariaCurrent = item.hash === `#/${known}` ? "page" : null;
  VIEWS[known].show(main, decoded(argument), leaving.signal, decoded(more));
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function offerThemes() {
  const themes = ["system", "light", "dark"];
  const button = document.querySelector("#theme");
  const use = (theme) => {
    document.documentElement.dataset.theme = localStorage.theme = theme;
    button.title = button.ariaLabel = `Theme: ${theme}`;
  };
  button.append(icon("theme"));
  button.onclick = () => use(themes[(themes.indexOf(localStorage.theme) + 1) % themes.length]);
  use(localStorage.theme ?? "system");
}

function watchConnection() {
  const notice = document.querySelector("#offline");
  let wasLocked = false;
  link.on("online", () => {
    notice.hidden = true;
    wasLocked = false;
    document.body.classList.remove("offline");
  });
  link.on("offline", ({ locked }) => {
    wasLocked ||= locked;
    const text = wasLocked
      ? "This page is signed out, or the dashboard was restarted with another token. Open the link from its terminal."
      : "Not connected, so this may be out of date. Trying again. If the command has ended, start `deskhand dashboard`.";
    if (notice.textContent !== text) notice.textContent = text;
    notice.hidden = false;
    document.body.classList.add("offline");
  });
  link.on("error", ({ error }) => toast(error));
}

history.replaceState(null, "", `/${location.hash}`); // the cookie and the key have taken over from the link's token
for (const [name, { menu }] of Object.entries(VIEWS)) {
  if (menu) document.querySelector("nav").append(el("a", { href: `#/${name}` }, icon(menu.icon), menu.label));
}
offerThemes();
dropStrayClicks();
watchConnection();
callForAttention(document.querySelector("#waiting"));
showHistory(document.querySelector("#history"));
if (!location.hash) {
  const { featured } = await request("/api/choices").catch(() => ({}));
  if (featured) history.replaceState(null, "", runPage(featured));
}
route();
link.connect();
addEventListener("hashchange", () => {
  route();
  if (!document.activeElement.checkVisibility() || document.activeElement === document.body) main.focus();
});

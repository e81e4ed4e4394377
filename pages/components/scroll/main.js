// The browser's end of begin_at_top.

let shown = "";

/** @param {import("../types").Component<string>} component */
export default function scroll({ data: [place] }) {
  const page = document.querySelector("[data-testid=stMain]");
  if (place === shown || !(page instanceof HTMLElement)) return;
  shown = place;
  // While the content is away the page may be at its top already, and the browser would then follow its old anchor down.
  page.style.overflowAnchor = "none";
  page.scrollTo(0, 0);
  page.addEventListener("pointerdown", () => (page.style.overflowAnchor = ""), { once: true });
}

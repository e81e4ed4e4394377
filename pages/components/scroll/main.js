// The browser's end of begin_at_top.

let shown = "";

/** @param {import("../types").Component<string>} component */
export default function scroll({ data: [place], parentElement }) {
  if (place !== shown) parentElement.host.closest("section")?.scrollTo(0, 0);
  shown = place;
}

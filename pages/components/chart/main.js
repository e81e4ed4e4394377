// Saves the chart above as a file. The browser draws it, so the server needs no Chrome of its own.

import { button, el, mounted } from "../shared/dom.js";
import { _ } from "../shared/language.js";

/** @import { SaveChartProps } from "../generated" */
/** @typedef {HTMLElement & { data: unknown, layout: unknown }} Plot */
/** @typedef {{ downloadImage(figure: unknown, options: Record<string, string | number>): Promise<string> }} Plotly */

const FILE_FONT = "Arial, Helvetica, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"; // not translated

/**
 * @param {SaveChartProps} props
 * @param {string} format
 */
function save({ chart, name, picked, track }, format) {
  const plot = /** @type {Plot | null} */ (document.querySelector(`.${chart} .js-plotly-plot`));
  if (!plot) return;
  const size = { width: plot.clientWidth, height: plot.clientHeight, scale: format === "png" ? 3 : 1 };
  // A file cannot use the page's web font, and should not show which bar was clicked.
  /** @type {(key: string, value: unknown) => unknown} */
  const plain = (key, value) => {
    if (key === "selectedpoints") return undefined;
    return key === "family" ? FILE_FONT : value === picked ? track : value;
  };
  // not translated
  const plotly = /** @type {Plotly} */ (Reflect.get(window, "Plotly"));
  void plotly.downloadImage(JSON.parse(JSON.stringify({ data: plot.data, layout: plot.layout }), plain), { format, filename: name, ...size });
}

class SaveChart {
  /** @type {SaveChartProps | undefined} */
  props;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    const buttons = ["svg", "png"].map((format) => button(_("Save as {format}", { format: format.toUpperCase() }), () => this.props && save(this.props, format), { kind: "link" }));
    root.appendChild(el(".facts", null, buttons)).style.justifyContent = "end";
  }

  /** @param {{ data: SaveChartProps }} component */
  update({ data }) {
    this.props = data;
  }
}

export default mounted(SaveChart);

// The browser's half of the map. Python decides every layer; this draws them with deck.gl, and reports the
// view, clicks and drawn shapes. Users' text only ever reaches the page through textContent or a canvas.

const REACH_PX = 9;
const TOOLS = {
  polygon: ["pentagon", "Draw a polygon", "Click each corner, then the first again. Esc cancels."],
  circle: ["circle", "Draw a circle", "Click the centre, then the edge."],
  shape: ["ads_click", "Pick a polygon of a layer", "Click inside a polygon."],
  ruler: ["straighten", "Measure", "Click along the way. Esc ends."],
};

function add(parent, tag, className) {
  const isSvg = ["svg", "path"].includes(tag);
  const child = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  if (className) child.setAttribute("class", className);
  return parent.appendChild(child);
}

function loadDeck(address) {
  globalThis.leakcoreDeck ??= new Promise((onload, onerror) => {
    Object.assign(add(document.head, "script"), { onload, onerror, src: address });
  });
  return globalThis.leakcoreDeck;
}

function metres([x1, y1], [x2, y2]) {
  const sine = (degrees) => Math.sin((degrees * Math.PI) / 180);
  const half = sine((y2 - y1) / 2) ** 2 + sine(90 - y1) * sine(90 - y2) * sine((x2 - x1) / 2) ** 2;
  return 2 * 6371008.8 * Math.asin(Math.sqrt(half));
}

const length = (m) => (m < 1000 ? `${Math.round(m)} m` : `${Number((m / 1000).toPrecision(3))} km`);
const ring = ([x, y], r) => `M${x - r},${y} a${r},${r} 0 1,0 ${2 * r},0 a${r},${r} 0 1,0 ${-2 * r},0`;

class LeakMap {
  constructor(parent, data) {
    this.root = add(parent, "div", "lc-map");
    this.root.style.height = `${data.height}px`;
    this.canvas = add(this.root, "canvas");
    const svg = add(this.root, "svg");
    for (const name of ["sketch", "picked"]) this[name] = add(svg, "path", `lc-${name}`);
    for (const name of ["hint", "place", "scale", "tools", "tip"]) this[name] = add(this.root, "div", `lc-${name}`);
    Object.assign(this, { data, corners: [], layers: new Map(), buttons: {}, frame: data.frame.id });
    this.view = this.fitted(data.frame.bounds);
    this.converter = new deck.JSONConverter({ configuration: { classes: deck } });
    this.deck = new deck.Deck({
      canvas: this.canvas,
      viewState: this.view,
      controller: { dragRotate: false, touchRotate: false, doubleClickZoom: false },
      getCursor: () => this.cursor,
      onViewStateChange: ({ viewState }) => this.move(viewState),
      onResize: () => this.overlay(),
    });
    this.button("add", "Zoom in", () => this.move({ ...this.view, zoom: this.view.zoom + 1 }));
    this.button("remove", "Zoom out", () => this.move({ ...this.view, zoom: this.view.zoom - 1 }));
    this.button("fit_screen", "Show everything", () => this.move(this.fitted(this.data.extent)));
    for (const [tool, [icon, label]] of Object.entries(TOOLS)) {
      this.buttons[tool] = this.button(icon, label, () => this.use(this.tool === tool ? null : tool));
    }
    this.button("photo_camera", "Save as a picture", () => this.save());
    this.listen();
  }

  get viewport() {
    const { clientWidth: width, clientHeight: height } = this.root;
    return new deck.WebMercatorViewport({ ...this.view, width: width || 1, height: height || 1 });
  }

  fitted([west, south, east, north]) {
    const corners = [[west, Math.max(south, -85)], [east, Math.min(north, 85)]];
    const padding = Math.min(28, this.root.clientWidth / 4);
    const { longitude, latitude, zoom } = this.viewport.fitBounds(corners, { padding, maxZoom: 13 });
    return { longitude, latitude, zoom };
  }

  button(icon, label, onclick) {
    const button = add(this.tools, "button");
    return Object.assign(button, { textContent: icon, title: label, ariaLabel: label, onclick });
  }

  listen() {
    let down;
    const pixel = (event) => [event.offsetX, event.offsetY];
    this.canvas.addEventListener("pointerdown", (event) => {
      down = event.button === 0 && pixel(event);
    });
    this.canvas.addEventListener("pointerup", (event) => {
      if (down && Math.hypot(event.offsetX - down[0], event.offsetY - down[1]) < 4) this.click(pixel(event));
    });
    this.canvas.addEventListener("pointermove", (event) => this.hover(pixel(event)));
    this.canvas.addEventListener("pointerleave", () => this.tip.replaceChildren());
    this.root.addEventListener("keydown", ({ key }) => {
      if (key === "Escape") this.use(null);
    });
  }

  show(data, send) {
    const changed = data.layers.join() + data.tiles !== this.shown;
    Object.assign(this, { data, send, shown: data.layers.join() + data.tiles });
    this.root.style.height = `${data.height}px`;
    this.canvas.ariaLabel = `${data.title}. The arrow keys move the map, and + and - zoom it.`;
    for (const [tool, button] of Object.entries(this.buttons)) button.hidden = !data.tools.includes(tool);
    if (data.frame.id !== this.frame) {
      this.frame = data.frame.id;
      this.move(this.fitted(data.frame.bounds), false);
    }
    if (changed) {
      // A layer keeps its data, and so its buffers, for as long as its JSON is the same.
      this.layers = new Map(data.layers.map((json) => [json, this.layers.get(json) ?? JSON.parse(json)]));
      const layers = [...this.layers.values()].map(({ data: rows, ...props }) =>
        this.converter.convert({ layers: [props] }).layers[0].clone({ data: rows, pickable: false }),
      );
      this.root.setAttribute("aria-busy", true);
      this.deck.setProps({ layers: data.tiles ? [this.tileLayer(data.tiles), ...layers] : layers });
      this.awaitDrawing();
    }
    this.overlay();
  }

  awaitDrawing() {
    requestAnimationFrame(() => {
      if (this.deck.props.layers.every((layer) => layer.isLoaded)) this.root.setAttribute("aria-busy", false);
      else setTimeout(() => this.awaitDrawing(), 50);
    });
  }

  tileLayer(address) {
    const renderSubLayers = ({ id, data, tile }) =>
      new deck.BitmapLayer({ id, image: data, bounds: tile.boundingBox.flat() });
    const onTileError = () => this.hint.replaceChildren("The tile server does not answer.");
    return new deck.TileLayer({ id: address, data: address, tileSize: 256, maxZoom: 19, renderSubLayers, onTileError });
  }

  move({ longitude, latitude, zoom }, report = true) {
    this.view = { longitude, latitude, zoom: Math.min(Math.max(zoom, 0), 19) };
    this.deck.setProps({ viewState: this.view });
    this.overlay();
    clearTimeout(this.timer);
    this.root.toggleAttribute("data-moving", report);
    if (!report) return;
    this.timer = setTimeout(() => {
      this.send("view", { frame: this.frame, bounds: this.viewport.getBounds(), zoom: this.view.zoom });
      delete this.root.dataset.moving;
    }, 200);
  }

  // Searching the marks here spares the graphics card a second drawing of every layer at each move.
  markAt(pixel) {
    const [x, y] = this.viewport.unproject(pixel);
    const [east, south] = this.viewport.unproject([pixel[0] + REACH_PX, pixel[1] + REACH_PX]);
    let [found, best] = [null, 1];
    for (const layer of [...this.layers.values()].filter(({ pickable }) => pickable)) {
      for (const mark of layer.data) {
        const inside = mark.b && x >= mark.b[0] && x <= mark.b[2] && y >= mark.b[1] && y <= mark.b[3];
        const far = mark.p ? Math.hypot((mark.p[0] - x) / (east - x), (mark.p[1] - y) / (south - y)) : inside ? 1 : 2;
        if (Math.max(far, 0.3) <= best) [found, best] = [{ ...mark, layer: layer.id }, Math.max(far, 0.3)];
      }
    }
    return found;
  }

  hover(pixel) {
    this.pointer = this.viewport.unproject(pixel);
    this.place.textContent = `${this.pointer[1].toFixed(5)}, ${this.pointer[0].toFixed(5)}`;
    const mark = this.tool ? null : this.markAt(pixel);
    this.cursor = this.canvas.style.cursor = this.tool ? "crosshair" : mark ? "pointer" : "grab";
    this.tip.textContent = mark?.t ?? "";
    this.tip.style.left = `${Math.min(pixel[0] + 12, this.root.clientWidth - this.tip.offsetWidth)}px`;
    this.tip.style.top = `${Math.min(pixel[1] + 12, this.root.clientHeight - this.tip.offsetHeight)}px`;
    if (this.tool) this.overlay();
  }

  click(pixel) {
    const [place, { tool, corners }] = [this.viewport.unproject(pixel), this];
    const isAt = (corner) => Math.hypot(...this.viewport.project(corner).map((at, i) => at - pixel[i])) < REACH_PX;
    if (!tool) {
      const mark = this.markAt(pixel);
      if (mark?.b) this.move({ longitude: place[0], latitude: place[1], zoom: this.view.zoom + 2 });
      else if (mark) this.send("click", { layer: mark.layer, row: mark.i });
    } else if (tool === "polygon" && corners.length > 2 && (isAt(corners[0]) || isAt(corners.at(-1)))) {
      this.finish(corners);
    } else if (tool === "shape" || (tool === "circle" && corners.length)) {
      this.finish([...corners, place]);
    } else {
      corners.push(place);
      this.overlay();
    }
  }

  finish(corners) {
    this.send("drawn", { tool: this.tool, corners });
    this.use(null);
  }

  use(tool) {
    Object.assign(this, { tool, corners: [] });
    for (const [name, button] of Object.entries(this.buttons)) button.ariaPressed = name === tool;
    this.hint.textContent = TOOLS[tool]?.[2] ?? "";
    this.overlay();
  }

  // What changes with a click or the pointer is SVG, so that the layers below are not drawn again.
  overlay() {
    const { viewport, tool } = this;
    const way = this.corners.length ? [...this.corners, this.pointer ?? this.corners.at(-1)] : [];
    const pixels = way.map((corner) => viewport.project(corner));
    const radius = way.length && Math.hypot(pixels[1][0] - pixels[0][0], pixels[1][1] - pixels[0][1]);
    const outline = tool === "circle" && way.length ? ring(pixels[0], radius) : `M${pixels.join(" L")}`;
    this.sketch.setAttribute("d", way.length ? outline : "");
    this.sketch.style.fill = tool === "ruler" ? "none" : "";
    if (way.length && tool !== "polygon") {
      this.hint.textContent = length(way.slice(1).reduce((sum, at, i) => sum + metres(way[i], at), 0));
    }
    this.picked.setAttribute("d", this.data.picked ? ring(viewport.project(this.data.picked), 11) : "");
    const most = 110 * metres(...[0, 1].map((x) => viewport.unproject([x, viewport.height / 2])));
    const power = 10 ** Math.floor(Math.log10(most));
    const round = power * [5, 2, 1].find((step) => step * power <= most);
    this.scale.textContent = length(round);
    this.scale.style.width = `${(110 * round) / most}px`;
    this.root.dataset.bounds = viewport.getBounds();
  }

  save() {
    const [{ width, height }, { title, legend, credit }] = [this.viewport, this.data];
    const [page, ratio] = [getComputedStyle(this.root), Math.max(devicePixelRatio, 2)];
    const picture = Object.assign(document.createElement("canvas"), {
      width: ratio * width,
      height: ratio * (height + 76 + 20 * legend.length),
    });
    const pen = picture.getContext("2d");
    const write = (words, x, y, font = "13px") => {
      Object.assign(pen, { font: `${font} ${page.fontFamily}`, fillStyle: page.color });
      pen.fillText(words, x, y, width - x - 10);
    };
    pen.scale(ratio, ratio);
    pen.fillStyle = page.backgroundColor;
    pen.fillRect(0, 0, picture.width, picture.height);
    this.deck.redraw("picture");
    pen.drawImage(this.canvas, 0, 36, width, height);
    write(title, 10, 24, "600 16px");
    pen.fillRect(10, height + 26, this.scale.offsetWidth, 3);
    write(this.scale.textContent, 10, height + 21);
    legend.forEach(({ label, colour, hollow }, line) => {
      const dot = new Path2D(ring([16, height + 52 + 20 * line], 5));
      Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: 2 });
      pen[hollow ? "stroke" : "fill"](dot);
      write(label, 28, height + 56 + 20 * line);
    });
    write(credit, 10, height + 64 + 20 * legend.length, "11px");
    picture.toBlob((blob) => {
      const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: "map.png" });
      link.click();
    });
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  globalThis.leakcoreMaps ??= {};
  const maps = globalThis.leakcoreMaps;
  parentElement.style.minHeight = `${data.height}px`;
  loadDeck(data.deck).then(
    () => {
      if (!parentElement.isConnected) return;
      maps[data.key] ??= new LeakMap(parentElement, data);
      const map = maps[data.key];
      if (map.root.parentNode !== parentElement) {
        map.root.style.cssText = `height: ${data.height}px`;
        parentElement.append(map.root);
      }
      map.show(data, setTriggerValue);
    },
    () => parentElement.replaceChildren("The map could not be loaded. Reload the page."),
  );
  // A map waits out of sight while another page is shown, so that it comes back at once and as it was left.
  return () => {
    const map = maps[data.key];
    if (map?.root.parentNode !== parentElement) return;
    map.root.style.cssText += `; position: fixed; top: 0; visibility: hidden; width: ${map.canvas.width / devicePixelRatio + 2}px`;
    document.body.append(map.root);
  };
}

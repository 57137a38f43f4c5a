// Builds elements. Strings only ever become text nodes, so nothing that a user typed is read as markup.

const SVG = "http://www.w3.org/2000/svg";

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, classes, parts) {
  const options = parts[0]?.constructor === Object ? parts.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(options)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(parts));
  return element;
}

/** `h("a.button", { href, onclick, "--colour": "red" }, "Text")`. Null, false and "" children are left out. */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, parts);
}

export function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS(SVG, tag), classes, parts);
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

/** Puts a box, given in a picture's pixels, over that picture at whatever size it is shown. */
export function place(element, [left, top, right, bottom], { width, height }) {
  const shares = {
    left: left / width,
    top: top / height,
    width: (right - left) / width,
    height: (bottom - top) / height,
  };
  for (const [name, share] of Object.entries(shares)) element.style[name] = `${100 * share}%`;
  return element;
}

/**
 * Returns `show(items)`, which keeps the element of an item that stays, and with it its focus and its pictures.
 * `make(item)` gives `{ element, update?(item), stop?() }`.
 */
export function keyedList(parent, keyOf, make) {
  const shown = new Map();
  return (items) => {
    const wanted = new Map(items.map((item) => [keyOf(item), item]));
    const focused = document.activeElement;
    const hadFocus = parent.contains(focused);
    for (const [key, entry] of shown) {
      if (wanted.has(key)) continue;
      entry.stop?.();
      entry.element.remove();
      shown.delete(key);
    }
    [...wanted].forEach(([key, item], index) => {
      if (!shown.has(key)) shown.set(key, make(item));
      const { element, update } = shown.get(key);
      update?.(item);
      if (parent.children[index] !== element) parent.insertBefore(element, parent.children[index] ?? null);
    });
    if (hadFocus && document.activeElement !== focused) {
      (focused.isConnected ? focused : parent.closest("[tabindex]"))?.focus({ preventScroll: true });
    }
  };
}

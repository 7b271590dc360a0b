// Building elements. Strings always become text nodes, so stored text is never read as markup.

const SVG = "http://www.w3.org/2000/svg";

/** `tag` may carry classes ("a.card.small"). An optional object of attributes comes before the children. */
export function h(tag, ...contents) {
  const [name, ...classes] = tag.split(".");
  return build(document.createElement(name), classes, contents);
}

export function svg(tag, ...contents) {
  const [name, ...classes] = tag.split(".");
  return build(document.createElementNS(SVG, name), classes, contents);
}

function build(element, classes, contents) {
  if (classes.length > 0) element.classList.add(...classes);
  const attributes = contents[0]?.constructor === Object ? contents.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key.startsWith("--")) element.style.setProperty(key, value);
    else if (value === true) element.setAttribute(key, "");
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  return fill(element, contents);
}

/** Replace the children. Lists are flattened, and the leftovers of `condition && child` are dropped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** The only place where a string is read as HTML: it must come from the server's markdown renderer. */
export function markdown(html) {
  const element = h("div.markdown");
  element.innerHTML = html;
  return element;
}

export function debounced(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

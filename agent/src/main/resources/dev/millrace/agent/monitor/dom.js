// Builds and updates the page's elements. Text enters only as text nodes, since errors can hold parts of events.

function filled(node, attributes, children) {
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children.filter(Boolean));
  return node;
}

/** Creates an HTML element. Children that are empty or false are left out. */
export const element = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

export const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

function holdsSelection(node) {
  const selection = getSelection();
  return !selection.isCollapsed && (node.contains(selection.anchorNode) || node.contains(selection.focusNode));
}

/** Changes a node to look like another. A card in which text is selected stays as it is, so that the text can be copied. */
function patch(node, wanted) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== wanted.data) {
      node.data = wanted.data;
    }
  } else if (!(node.tagName === 'ARTICLE' && holdsSelection(node))) {
    node.getAttributeNames().filter(name => !wanted.hasAttribute(name)).forEach(name => node.removeAttribute(name));
    [...wanted.attributes].filter(({name, value}) => node.getAttribute(name) !== value)
        .forEach(({name, value}) => node.setAttribute(name, value));
    update(node, [...wanted.childNodes]);
  }
}

/** Gives a parent these children. It reuses those that it has, which keeps the focus, a tooltip and a selection. */
export function update(parent, children) {
  const spare = [...parent.childNodes];
  const nodes = children.filter(Boolean).map(wanted => {
    const at = spare.findIndex(node => node.nodeName === wanted.nodeName && node.id === wanted.id);
    if (at < 0) {
      return wanted;
    }
    const [node] = spare.splice(at, 1);
    patch(node, wanted);
    return node;
  });
  spare.forEach(node => node.remove());
  nodes.forEach((node, i) => {
    if (parent.childNodes[i] !== node) {
      parent.insertBefore(node, parent.childNodes[i] ?? null);
    }
  });
}

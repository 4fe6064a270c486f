// Lays the cards out as flows, and joins them with arrows.
import {card, idOf, rateOf} from './card.js';
import {element, shape, update} from './dom.js';

const joined = (one, other) =>
  one.channels.some(name => other.channels.includes(name)) || (one.group && one.group.name === other.group?.name);

/** Splits the parts into flows, which share no channel and no sink group. Both keep the config's order. */
function flowsOf(parts) {
  const left = new Set(parts);
  const flows = [];
  for (const first of left) {
    const flow = new Set([first]);
    for (const part of flow) {
      left.delete(part);
      [...left].filter(other => joined(part, other)).forEach(other => flow.add(other));
    }
    flows.push(parts.filter(part => flow.has(part)));
  }
  return flows;
}

/** Returns the sinks' cards in the order of their channels, with a frame around each group. */
function sinkCards(sinks, channels, draw) {
  const position = sink => channels.findIndex(channel => channel.name === sink.channels[0]);
  const ordered = [...sinks].sort((one, other) => position(one) - position(other));
  return ordered.map(sink => {
    if (!sink.group) {
      return draw(sink);
    }
    const members = ordered.filter(other => other.group?.name === sink.group.name);
    const title = element('h3', {}, `${sink.group.kind} group `, element('b', {}, sink.group.name));
    return sink === members[0] && element('div', {class: 'group'}, title, ...members.map(draw));
  });
}

function section(parts, stepMillis) {
  const draw = part => card(part, stepMillis);
  const [sources, channels, sinks] = ['source', 'channel', 'sink'].map(kind => parts.filter(part => part.kind === kind));
  const stages = [sources.map(draw), channels.map(draw), sinkCards(sinks, channels, draw)];
  return element('section', {class: 'flow', id: `flow.${idOf(parts[0])}`}, ...stages.map(cards => element('div', {class: 'stage'}, ...cards)));
}

const isBusy = part => rateOf(part) > 0 || part.UncommittedEvents > 0;

function arrow(origin, from, to, busy) {
  const [a, b] = [from, to].map(part => document.getElementById(idOf(part)).getBoundingClientRect());
  const [x1, y1] = [a.right - origin.left, a.top + a.height / 2 - origin.top];
  const [x2, y2] = [b.left - origin.left - 2, b.top + b.height / 2 - origin.top];
  const bend = (x1 + x2) / 2 - 4;
  return shape('path', {class: busy ? 'busy' : '', d: `M${x1},${y1} C${bend},${y1} ${bend},${y2} ${x2 - 8},${y2} H${x2} m-6,-5 l6,5 l-6,5`});
}

/** Measures the cards, so it must run again when the window's width changes. */
export function drawArrows({parts}) {
  const layer = document.getElementById('arrows');
  const origin = layer.getBoundingClientRect();
  update(layer, parts.filter(part => part.kind === 'channel').flatMap(channel =>
    parts.filter(part => part.kind !== 'channel' && part.channels.includes(channel.name)).map(part => {
      const [from, to] = part.kind === 'source' ? [part, channel] : [channel, part];
      return arrow(origin, from, to, isBusy(part) && isBusy(to) && !part.stuck);
    })));
}

export function drawFlows(status) {
  update(document.getElementById('flows'), flowsOf(status.parts).map(parts => section(parts, status.stepMillis)));
  drawArrows(status);
}

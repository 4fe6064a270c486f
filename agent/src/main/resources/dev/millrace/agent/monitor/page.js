// Draws /status. Text enters the page only as text nodes, since errors can hold parts of events.
'use strict';

const REFRESH_MILLIS = 2000;
const KINDS = ['source', 'channel', 'sink'];
const brief = new Intl.NumberFormat('en', {notation: 'compact', maximumFractionDigits: 1});
const bytes = count => count < 1e3 ? `${count} B` : count < 1e6 ? `${Math.round(count / 1e3)} kB` : `${(count / 1e6).toFixed(1)} MB`;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children);
  return node;
}

function graph(rates) {
  const top = Math.max(20, ...rates);
  const step = 100 / Math.max(29, rates.length - 1);
  const first = 100 - step * (rates.length - 1);
  const points = rates.map((rate, i) => `${first + i * step},${29 - 27 * rate / top}`).join(' ');
  return shape('svg', {class: 'graph', viewBox: '0 0 100 30', preserveAspectRatio: 'none', 'aria-hidden': true},
      shape('polygon', {points: `${first},30 ${points} 100,30`}), shape('polyline', {points}));
}

function fill(part) {
  const share = Math.min(1, part.ChannelSize / Math.max(1, part.ChannelCapacity));
  const bar = element('div', '');
  bar.style.width = `${share * 100}%`;
  return element('div', share > 0.8 ? 'fill high' : 'fill', bar);
}

function facts(part) {
  const all = [
    ['Events', part.kind === 'sink' ? part.EventDrainSuccessCount : part.events],
    ['Holds', part.ChannelSize],
    ['Capacity', part.ChannelCapacity],
    ['Kafka lag', part.LagEvents],
    ['File lag', part.LagBytes, bytes],
    ['Connections', part.OpenConnectionCount || undefined],
    ['Open files', part.OpenFileCount],
    ['Skipped', part.EventSkipCount || undefined],
    ['Dead letters', part.DeadLetterCount, brief.format, part.DeadLetterCount > 0],
  ];
  return element('dl', '', ...all.filter(([, value]) => value !== undefined).map(([name, value, format = brief.format, warn]) =>
    element('div', warn ? 'warn' : '', element('dt', '', name), element('dd', '', format(value)))));
}

function trouble(part) {
  if (part.stuck) {
    return element('p', 'error', `Stuck: ${part.stuck}`, part.stuck === part.error ? ` (${part.errorCount} tries)` : '');
  }
  return part.error ? element('p', 'error', `Last error, at ${new Date(part.errorTime).toLocaleTimeString()}: ${part.error}`) : '';
}

/** The mean of the last few steps, since commits come in bursts. */
function rateOf(part) {
  const recent = part.rates.slice(-3);
  return Math.round(recent.reduce((sum, rate) => sum + rate, 0) / Math.max(1, recent.length));
}

function card(part) {
  return element('article', part.stuck ? 'stuck' : part.degraded ? 'degraded' : '',
      element('h2', '', part.name, element('span', 'type', `${part.type} ${part.kind}`)),
      element('p', 'rate', brief.format(rateOf(part)), element('span', 'unit', ' events/s')),
      graph(part.rates), part.kind === 'channel' ? fill(part) : '', facts(part),
      part.degraded ? element('p', 'error weaker', `Weaker guarantee: ${part.degraded}`) : '', trouble(part));
}

/** Groups the parts that are joined by channels. */
function flowsOf(parts) {
  let flows = [];
  for (const part of parts) {
    const touches = flow => flow.some(other => other.channels.some(name => part.channels.includes(name)));
    const at = flows.findIndex(touches);
    const joined = [...flows.filter(touches).flat(), part];
    flows = flows.filter(flow => !touches(flow));
    flows.splice(at < 0 ? flows.length : at, 0, joined);
  }
  return flows;
}

function link(section, from, to, busy) {
  const [origin, a, b] = [section, from, to].map(node => node.getBoundingClientRect());
  const [x1, y1] = [a.right - origin.left, a.top + a.height / 2 - origin.top];
  const [x2, y2] = [b.left - origin.left - 2, b.top + b.height / 2 - origin.top];
  const bend = (x1 + x2) / 2 - 4;
  return shape('path', {class: busy ? 'busy' : '', d: `M${x1},${y1} C${bend},${y1} ${bend},${y2} ${x2 - 8},${y2} H${x2} m-6,-5 l6,5 l-6,5`});
}

function drawFlow(parts) {
  const cards = new Map(parts.map(part => [part, card(part)]));
  const section = element('section', 'flow',
      ...KINDS.map(kind => element('div', 'stage', ...parts.filter(part => part.kind === kind).map(part => cards.get(part)))));
  document.getElementById('flows').append(section);
  const links = parts.filter(part => part.kind === 'channel').flatMap(channel =>
    parts.filter(part => part.kind !== 'channel' && part.channels.includes(channel.name)).map(part => {
      const [from, to] = part.kind === 'source' ? [part, channel] : [channel, part];
      return link(section, cards.get(from), cards.get(to), rateOf(part) > 0 && !part.stuck);
    }));
  section.append(shape('svg', {class: 'links', 'aria-hidden': true}, ...links));
}

function showHealth(text, tone) {
  Object.assign(document.getElementById('health'), {textContent: text, className: `badge ${tone}`});
}

async function refresh() {
  const flows = document.getElementById('flows');
  try {
    const status = await (await fetch('status', {signal: AbortSignal.timeout(5 * REFRESH_MILLIS)})).json();
    const stuck = status.parts.filter(part => part.stuck).length;
    const degraded = status.parts.filter(part => part.degraded).length;
    document.title = `${status.agent} - Millrace`;
    document.getElementById('agent').textContent = status.agent;
    showHealth(...stuck ? [`${stuck} stuck`, 'bad'] : degraded ? [`${degraded} degraded`, 'weaker'] : ['Healthy', '']);
    // Drawing anew would drop a selection, as of an error that is being copied.
    if (getSelection().isCollapsed) {
      flows.style.minHeight = `${flows.offsetHeight}px`;
      flows.replaceChildren();
      flowsOf(status.parts).forEach(drawFlow);
      flows.style.minHeight = '';
    }
    flows.className = '';
  } catch {
    showHealth('The agent does not answer', 'bad');
    flows.className = 'stale';
  }
  setTimeout(refresh, REFRESH_MILLIS);
}

refresh();

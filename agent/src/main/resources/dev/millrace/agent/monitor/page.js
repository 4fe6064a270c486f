// Fetches /status, and draws the header and the notices above the flows.
import {idOf} from './card.js';
import {element, update} from './dom.js';
import {drawArrows, drawFlows} from './flows.js';
import {dateTime, exact, plural} from './format.js';

const REFRESH_MILLIS = 2000;
const MAX_NAMED = 3;

/** The last answer, and when it came by the reader's clock. */
let last;

const link = (id, text) => element('a', {href: `#${encodeURIComponent(id)}`, title: text}, text);
const badge = (tone, ...children) => element('p', {class: `badge ${tone}`}, ...children);

/** Names the first few of the parts that are in some state, each with a link to its card. */
function naming(tone, state, parts) {
  const links = parts.slice(0, MAX_NAMED).flatMap((part, i) => [i > 0 && ', ', link(idOf(part), part.name)]);
  const more = parts.length > MAX_NAMED && ` and ${parts.length - MAX_NAMED} more`;
  return parts.length > 0 && badge(tone, `${state}: `, ...links, more);
}

const lettersIn = status => Object.values(status.deadLetters).reduce((sum, {letters}) => sum + letters, 0);

function badges(status) {
  const letters = lettersIn(status);
  return [
    naming('bad', 'Stuck', status.parts.filter(part => part.stuck)),
    naming('warn', 'Degraded', status.parts.filter(part => part.degraded)),
    status.refusedReload && badge('warn', link('reload', 'Reload refused')),
    letters > 0 && badge('warn', link('dead-letters', plural(letters, 'dead letter'))),
  ].filter(Boolean);
}

/** The tab's title begins with the gravest trouble, since a tab shows few characters. */
function drawHeader(troubles) {
  document.title = [troubles[0]?.textContent, last?.status.agent, 'Millrace'].filter(Boolean).join(' - ');
  update(document.getElementById('agent'), [new Text(last?.status.agent ?? '')]);
  update(document.getElementById('health'), troubles.length > 0 ? troubles : [badge('', 'Healthy')]);
}

function reloadNotice({time, reason}) {
  return element('article', {id: 'reload', class: 'notice'},
      element('h2', {}, `The reload at ${dateTime(time)} was refused, so an older config is running`), element('pre', {}, reason));
}

function reasonsOf([component, {letters, resending, reasons}]) {
  const others = letters - reasons.reduce((sum, each) => sum + each.letters, 0);
  const lines = others > 0 ? [...reasons, {letters: others, reason: 'other reasons'}] : reasons;
  return element('div', {},
      element('h3', {}, component.replace('.', ' '), resending > 0 && ` (${exact(resending)} in line to be sent again)`),
      element('ul', {}, ...lines.map(line => element('li', {}, element('b', {}, plural(line.letters, 'event')), `: ${line.reason}`))));
}

function lettersNotice(status) {
  return element('article', {id: 'dead-letters', class: 'notice'},
      element('h2', {}, `${plural(lettersIn(status), 'dead letter')} on disk`), ...Object.entries(status.deadLetters).map(reasonsOf),
      element('p', {}, "Mend the cause, then run this as the agent's user:"), element('pre', {}, status.resendCommand));
}

function draw(status) {
  drawHeader(badges(status));
  update(document.getElementById('notices'),
      [status.refusedReload && reloadNotice(status.refusedReload), lettersIn(status) > 0 && lettersNotice(status)]);
  drawFlows(status);
}

async function fetchStatus() {
  try {
    return await (await fetch('status', {signal: AbortSignal.timeout(5 * REFRESH_MILLIS)})).json();
  } catch {
    return undefined;
  }
}

async function refresh() {
  const status = await fetchStatus();
  setTimeout(refresh, REFRESH_MILLIS);
  document.querySelector('main').className = status ? '' : 'stale';
  if (status) {
    last = {status, time: Date.now()};
    draw(status);
  } else {
    drawHeader([badge('bad', last ? `No answer from the agent since ${dateTime(last.time)}` : 'No answer from the agent')]);
  }
}

addEventListener('resize', () => last && drawArrows(last.status));
refresh();

// Draws the card of one source, channel or sink.
import {element, shape} from './dom.js';
import {brief, bytes, dateTime, duration, exact, plural} from './format.js';

/** The rate is the mean of this many steps, since commits come in bursts. */
const RATE_STEPS = 5;

const COUNT = {short: brief, full: exact};
const BYTES = {short: bytes, full: count => plural(count, 'byte')};
const SECONDS = {short: count => duration(count * 1000), full: count => plural(count, 'second')};
const MILLIS = {short: duration, full: count => plural(count, 'millisecond')};
const TIME = {short: dateTime, full: millis => new Date(millis).toJSON()};

const ALWAYS = () => true;

/** What a card lists. A fact is left out while it is 0, unless it says when it is shown. */
const FACTS = [
  {label: 'Received', metric: 'EventReceivedCount', shown: ALWAYS},
  {label: 'Added', metric: 'EventAddedCount'},
  {label: 'Filtered', metric: 'EventFilteredCount'},
  {label: 'No route', metric: 'EventUnroutedCount', warn: true},
  {label: 'Optional channel skipped', metric: 'OptionalChannelSkipCount', warn: true},
  {label: 'Refused', metric: 'EventRefusedCount', warn: true},
  {label: 'Holds', metric: 'ChannelSize', shown: ALWAYS},
  {label: 'Capacity', metric: 'ChannelCapacity', shown: ALWAYS},
  {label: 'Used', metric: 'ChannelCapacityUsed', shown: part => part.ChannelSize > part.ChannelCapacity / 2},
  {label: 'Restored', metric: 'EventRestoredCount'},
  {label: 'Duplicates dropped', metric: 'EventDuplicateCount'},
  {label: 'Delivered', metric: 'EventDrainSuccessCount', shown: ALWAYS},
  {label: 'Awaiting commit', metric: 'UncommittedEvents'},
  {label: 'Left to another agent', metric: 'EventSkipCount'},
  {label: 'Dead-lettered', metric: 'DeadLetterCount', warn: true},
  {label: 'Lost outside', metric: 'EventLostCount', warn: true},
  {label: 'Lost files', metric: 'LostFileCount', warn: true},
  {label: 'Lost from files', metric: 'LostByteCount', format: BYTES, warn: true},
  {label: 'Kafka lag', metric: 'LagEvents', shown: ALWAYS},
  {label: 'File lag', metric: 'LagBytes', format: BYTES, shown: ALWAYS},
  {label: 'Oldest event', metric: 'OldestEventAgeSeconds', format: SECONDS},
  {label: 'Last commit took', metric: 'LastCommitMillis', format: MILLIS, shown: part => part.EventDrainSuccessCount > 0},
  {label: 'Watermark', metric: 'WatermarkMillis', format: TIME},
  {label: 'Connections', metric: 'OpenConnectionCount'},
  {label: 'Open files', metric: 'OpenFileCount'},
];

export const idOf = part => `${part.kind}.${part.name}`;

/** Returns the events per second, or 0 if the part has fallen idle. */
export function rateOf({rates, stuck}) {
  const busy = rates.flatMap((rate, step) => rate > 0 ? [step] : []);
  const [before, last] = [busy.at(-2), busy.at(-1)];
  const gap = last - before;
  // Events that come far apart are spread over the gap between them, until the next ones are overdue.
  if (!stuck && gap >= RATE_STEPS && rates.length - last <= 2 * gap) {
    return rates[last] / gap;
  }
  const recent = rates.slice(-RATE_STEPS);
  return recent.reduce((sum, rate) => sum + rate, 0) / Math.max(1, recent.length);
}

function pace(part, stepMillis) {
  const rate = rateOf(part);
  if (rate > 0) {
    const [value, unit] = rate >= 1 ? [rate, 's'] : [rate * 60, 'min'];
    return element('p', {class: 'rate', title: `${exact(rate)} events per second`},
        brief(value < 100 ? value : Math.round(value)), element('span', {class: 'unit'}, ` events/${unit}`));
  }
  if (part.UncommittedEvents > 0 && !part.stuck) {
    return element('p', {class: 'rate idle'}, 'Writing');
  }
  const last = part.rates.findLastIndex(each => each > 0);
  const since = last < 0 ? '' : ` for ${duration((part.rates.length - 1 - last) * stepMillis)}`;
  return element('p', {class: 'rate idle'}, part.events > 0 ? `No events${since || ' lately'}` : 'No events yet');
}

function graph(rates) {
  const top = Math.max(1, ...rates);
  const step = 100 / Math.max(29, rates.length - 1);
  const first = 100 - step * (rates.length - 1);
  const points = rates.map((rate, i) => `${first + i * step},${29 - 27 * rate / top}`).join(' ');
  return shape('svg', {class: 'graph', viewBox: '0 0 100 30', preserveAspectRatio: 'none', 'aria-hidden': true},
      shape('polygon', {points: `${first},30 ${points} 100,30`}), shape('polyline', {points}));
}

function fill(part) {
  const percent = Math.min(100, 100 * part.ChannelCapacityUsed / Math.max(1, part.ChannelCapacity));
  return shape('svg', {class: percent > 80 ? 'fill high' : 'fill', 'aria-hidden': true},
      shape('rect', {width: `${percent}%`, height: '100%'}));
}

function facts(part) {
  const listed = FACTS.filter(({metric, shown}) => metric in part && (shown ? shown(part) : part[metric] > 0));
  return element('dl', {}, ...listed.map(({label, metric, format = COUNT, warn}) =>
    element('div', {class: warn ? 'warn' : '', title: `${label}: ${format.full(part[metric])}`},
        element('dt', {}, label), element('dd', {}, format.short(part[metric])))));
}

function trouble(part) {
  const when = dateTime(part.errorTime);
  if (part.stuck) {
    const tries = part.stuck === part.error && ` (${plural(part.errorCount, 'attempt')}, the last at ${when})`;
    return element('p', {class: 'error bad'}, `Stuck: ${part.stuck}`, tries);
  }
  return part.error && element('p', {class: 'error'}, `Last error, at ${when}: ${part.error}`);
}

/** A narrow screen has no arrows, so there a card names its channels. */
function route({kind, channels}) {
  return kind !== 'channel' && element('span', {class: 'route'}, ` ${kind === 'sink' ? 'from' : 'to'} ${channels.join(', ')}`);
}

export function card(part, stepMillis) {
  return element('article', {id: idOf(part), class: part.stuck ? 'stuck' : part.degraded ? 'degraded' : part.Standby ? 'standby' : ''},
      element('div', {class: 'title'}, element('h2', {}, part.name),
          element('span', {class: 'type'}, `${part.type} ${part.kind}`, route(part))),
      element('div', {class: 'pace'},
          part.Standby && !part.stuck ? element('p', {class: 'rate idle'}, 'Standing by') : pace(part, stepMillis), graph(part.rates)),
      part.kind === 'channel' && fill(part), facts(part),
      part.degraded && element('p', {class: 'error warn'}, `Weaker guarantee: ${part.degraded}`), trouble(part));
}

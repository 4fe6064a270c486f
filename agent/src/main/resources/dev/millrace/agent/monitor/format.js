// Turns numbers and times into text.

export const exact = new Intl.NumberFormat('en').format;
export const brief = new Intl.NumberFormat('en', {notation: 'compact', maximumFractionDigits: 1}).format;
export const plural = (count, noun) => `${exact(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Writes a value in the largest unit that it fills. Each unit is a size and a name, and the smallest is first. */
function scaled(value, units) {
  const [size, name] = units.findLast(([size]) => value >= size) ?? units[0];
  return `${brief(value / size)} ${name}`;
}

export const bytes = count => scaled(count, [[1, 'B'], [1e3, 'kB'], [1e6, 'MB'], [1e9, 'GB'], [1e12, 'TB']]);
export const duration = millis => scaled(millis, [[1, 'ms'], [1e3, 's'], [60e3, 'min'], [3600e3, 'h'], [86400e3, 'd']]);

/** Writes a time as in 2027-01-02 10:48:29, in the reader's time zone. */
export function dateTime(millis) {
  const local = new Date(millis - new Date(millis).getTimezoneOffset() * 60e3);
  // A watermark comes from the events, and so can be outside the range of dates.
  return local.toJSON()?.replace('T', ' ').slice(0, -'.000Z'.length) ?? exact(millis);
}

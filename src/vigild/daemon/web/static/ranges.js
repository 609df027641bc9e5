// Which stretch of time the timeline shows, and from which of the stream's tracks.
import { duration } from "./format.js";

const SLOTS = 180;
const STRAYS = 3; // The most slots that count as a mistyped time, when they lie far from the rest.

const endOf = ({ slots, width }) => slots.at(-1)[0] + width;

export const within = ({ track, start, end }) =>
  track.slots.filter(([time]) => time + track.width > start && time < end);

function liveRanges({ stream: { tracks, status, incidents } }) {
  const silent = status.incident && incidents[0]?.alerts.at(-1).kind === "no_data";
  const end = Math.max(endOf(tracks[0]), silent ? Date.now() / 1000 : 0);
  return tracks.map((track) => {
    const span = track.width * SLOTS;
    const [first] = track.slots.find(([time]) => time + track.width > end - span) ?? [end - span];
    const start = Math.min(Math.max(end - span, first), end - span / 15);
    return { name: duration(span), track, start, end };
  });
}

function withoutStrays(track) {
  const { slots } = track;
  if (slots.length < 10 * STRAYS) return track;
  const [[first], [last]] = [slots[STRAYS], slots.at(-1 - STRAYS)];
  return { ...track, slots: slots.filter(([time]) => time > 2 * first - last && time < 2 * last - first) };
}

function reportRanges({ stream, incident }) {
  const [track] = stream.tracks;
  const bulk = withoutStrays(track);
  const all = { name: "All", track, start: bulk.slots[0][0], end: endOf(bulk) };
  if (!incident) return [all];
  const end = incident.end ?? Math.max(all.end, incident.start);
  const margin = Math.max(end - incident.start, 40 * track.width);
  const last = Math.min(endOf(track), end + margin);
  return [
    all,
    { name: "Incident", track, start: Math.max(track.slots[0][0], incident.start - margin), end: last },
  ];
}

/** The ranges on offer, and the one to show: the address's, or else the first that has something to tell. */
export function chooseRange(view) {
  const { address, stream, incident } = view;
  const ranges = view.live ? liveRanges(view) : reportRanges(view);
  if (address.span) {
    const covers = ({ slots }) => slots.length < SLOTS - 1 || slots[0][0] <= address.span.start;
    return { ranges, range: { ...address.span, track: stream.tracks.find(covers) ?? stream.tracks.at(-1) } };
  }
  const telling = ranges.filter(
    (range) => within(range).length >= Math.min(10, stream.tracks[0].slots.length),
  );
  const range =
    ranges.find(({ name }) => name === address.range) ??
    telling.find(({ start }) => !address.incident || !incident || start <= incident.start) ??
    telling[0] ??
    ranges[0];
  return { ranges, range };
}

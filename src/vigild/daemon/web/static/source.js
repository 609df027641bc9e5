// Where the page gets its data: from the daemon, or from the report that it is part of.
import { browserClock, reportClock } from "./clock.js";

const MAX_STREAMS = 100;
const PROXY_FAILURES = [502, 503, 504];

export class Locked extends Error {}

export class Daemon {
  live = true;

  async #request(path, body) {
    const offline = () => Promise.reject(new Error("The daemon is offline, or cannot be reached."));
    const response = await fetch(`api/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${localStorage.getItem("vigild-token") ?? ""}` },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(10_000),
    }).catch(offline);
    if (response.status === 401) throw new Locked();
    if (PROXY_FAILURES.includes(response.status)) return offline();
    if (!response.ok) throw new Error(await response.text());
    return response.json().catch(offline);
  }

  #read(path, query = {}) {
    return this.#request(`${path}?${new URLSearchParams(query)}`);
  }

  unlock = (token) => localStorage.setItem("vigild-token", encodeURIComponent(token.trim()));
  lock = () => localStorage.removeItem("vigild-token");
  overview = (search) => this.#read("streams", { search });
  fleet = () => this.#read("fleet");
  stream = (name) => this.#read("stream", { name });
  curves = (name, incident) => this.#read("evidence", { name, incident });
  change = (path, body) => this.#request(path, body);
  clockOf = () => browserClock();
}

export class Report {
  live = false;

  constructor(report) {
    this.report = report;
    this.streams = new Map(report.streams.map((stream) => [stream.name, stream]));
  }

  overview(search) {
    const { run, lines, conditions } = this.report;
    const found = lines.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
    const streams = found.slice(0, MAX_STREAMS);
    return { node: run.title, run, conditions, total: lines.length, found: found.length, streams };
  }

  fleet = () => this.report.fleet;
  stream = (name) => this.streams.get(name) ?? null;
  curves = (name, incident) => JSON.parse(this.stream(name).evidence[incident] ?? "[]");
  clockOf = (name) => reportClock((this.stream(name) ?? this.report.streams[0]).clock, this.report.zone);
}

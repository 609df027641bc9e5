// Where the page gets its data: from the daemon, or from the report that it is part of.

export class Locked extends Error {}

export class Daemon {
  live = true;

  async #request(path, body) {
    const response = await fetch(`api/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${localStorage.getItem("vigild-token") ?? ""}` },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(10_000),
    });
    if (response.status === 401) throw new Locked();
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }

  unlock(token) {
    localStorage.setItem("vigild-token", encodeURIComponent(token.trim()));
  }

  lock() {
    localStorage.removeItem("vigild-token");
  }

  overview(search) {
    return this.#request(`streams?${new URLSearchParams({ search })}`);
  }

  stream(name) {
    return this.#request(`stream?${new URLSearchParams({ name })}`);
  }

  label(change) {
    return this.#request("label", change);
  }
}

export class Report {
  live = false;

  constructor(report) {
    this.report = report;
  }

  overview(search) {
    const { title, streams } = this.report;
    const found = streams
      .filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()))
      .map(({ name, status }) => ({ name, ...status }));
    return { node: title, total: streams.length, found: found.length, streams: found };
  }

  stream(name) {
    return this.report.streams.find((stream) => stream.name === name) ?? null;
  }
}

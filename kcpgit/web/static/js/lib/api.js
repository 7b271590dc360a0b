// Calls to the server. A failure throws an ApiError whose message can be shown as it is.

const NOT_ANSWERING = "The viewer is not answering; run kcpgit web again, and open the address that it prints.";

export class ApiError extends Error {
  /** `status` is 0 if the server did not answer. `data` is the body of its answer. */
  constructor(message, status = 0, data = {}) {
    super(message);
    this.status = status;
    this.data = data;
  }
}

async function request(method, path, body) {
  let response;
  let data;
  try {
    const headers = { "Content-Type": "application/json" };
    response = await fetch(`/api/${path}`, { method, headers, body: JSON.stringify(body) });
    data = await response.json();
  } catch {
    throw new ApiError(NOT_ANSWERING);
  }
  if (!response.ok) throw new ApiError(data.error, response.status, data);
  return { data, headers: response.headers };
}

export async function send(method, path, body) {
  const { data } = await request(method, path, body);
  return data;
}

export const get = (path, params = {}) => send("GET", path + queryString(params));

/** The first `pages` pages of a list, its `total` size if that is known, and whether there is `more`. */
export async function getPages(path, params = {}, pages = 1) {
  const list = { items: [], total: null, more: true };
  for (let page = 0; page < pages && list.more; page++) {
    const { data, headers } = await request("GET", path + queryString({ ...params, offset: list.items.length }));
    list.items.push(...data);
    list.more = headers.has("Link");
    if (headers.has("X-Total-Count")) list.total = Number(headers.get("X-Total-Count"));
  }
  return list;
}

/** Empty values are left out. */
export function queryString(params) {
  const given = Object.entries(params).filter(([, value]) => value);
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}

export const memoryPath = (id) => `memories/${encodeURIComponent(id)}`;

export const agentPath = (name) => `agents/${encodeURIComponent(name)}`;

export const filePath = (path) => `files/${encodeURIComponent(path)}`;

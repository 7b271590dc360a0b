// Calls to the server. A failure throws an Error whose message can be shown as it is.

async function request(method, path, body) {
  const options = body ? { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) } : {};
  const response = await fetch(`/api/${path}`, { method, ...options }).catch(() => {
    throw new Error("The viewer is not answering; run kcpgit web again, and open the address that it prints.");
  });
  const data = await response.json();
  if (!response.ok) throw Object.assign(new Error(data.error), { status: response.status, data });
  return { data, headers: response.headers };
}

export function queryString(params) {
  const text = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return text && `?${text}`;
}

export const send = async (method, path, body) => (await request(method, path, body)).data;

export const get = (path, params = {}) => send("GET", path + queryString(params));

/** The first `count` pages of a list, its size if that is known, and whether there is more. */
export async function getPages(path, params, count = 1) {
  const list = { items: [], more: true };
  for (let page = 0; page < count && list.more; page++) {
    const { data, headers } = await request("GET", path + queryString({ ...params, offset: list.items.length }));
    list.items.push(...data);
    list.total = headers.has("X-Total-Count") ? Number(headers.get("X-Total-Count")) : null;
    list.more = headers.has("Link");
  }
  return list;
}

export const memoryPath = (id) => `memories/${encodeURIComponent(id)}`;

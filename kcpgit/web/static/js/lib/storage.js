// Values that outlive a reload. They are this tab's alone, since another project's viewer may get the same port.

export class TabStorage {
  constructor(name) {
    this.prefix = `${name} `;
  }

  get(key, fallback = null) {
    return JSON.parse(sessionStorage.getItem(this.prefix + key)) ?? fallback;
  }

  set(key, value) {
    try {
      sessionStorage.setItem(this.prefix + key, JSON.stringify(value));
    } catch {
      this.delete(key); // The storage is full. An older value would come back in place of this one.
    }
  }

  delete(key) {
    sessionStorage.removeItem(this.prefix + key);
  }

  keys() {
    const own = Object.keys(sessionStorage).filter((key) => key.startsWith(this.prefix));
    return own.map((key) => key.slice(this.prefix.length));
  }
}

// Reports each access to a SharedArrayBuffer, and each barrier. Import it before the runtime.

/** Each gets `{ at, size, isOrdered }` before a load or after a store. An ordered access is an acquire or a release. */
export const listener = { load() {}, store() {}, fence() {} };

/** Otherwise the runtime's rule for x86-64 holds: a store to a typed array is the barrier. */
const usesAtomics = process.env.LAYOUTGEN_ATOMICS === "1";
const targets = new WeakMap();

const isShared = ({ buffer }) => buffer instanceof SharedArrayBuffer;
const isBarrier = (array) => array instanceof Int32Array && !isShared(array) && array.buffer.byteLength === 4;
const placeOf = (array, index) => ({
  at: array.byteOffset + index * array.BYTES_PER_ELEMENT,
  size: array.BYTES_PER_ELEMENT,
});
const isIndex = (key) => typeof key === "string" && /^\d/.test(key);

function traced(array) {
  if (!isShared(array) && !isBarrier(array)) return array;
  const proxy = new Proxy(array, {
    get(_, key) {
      if (isIndex(key) && isShared(array)) listener.load({ ...placeOf(array, key), isWord: true });
      if (key === "subarray") return (...range) => traced(array.subarray(...range));
      return typeof array[key] === "function" ? array[key].bind(array) : array[key];
    },
    set(_, key, value) {
      array[key] = value;
      if (!usesAtomics) listener.fence();
      if (isShared(array)) listener.store(placeOf(array, key));
      return true;
    },
  });
  targets.set(proxy, array);
  return proxy;
}

for (const name of ["Uint8Array", "Uint16Array", "Int32Array", "BigUint64Array"]) {
  globalThis[name] = new Proxy(globalThis[name], { construct: (Type, args) => traced(new Type(...args)) });
}

for (const name of ["load", "store", "exchange", "compareExchange", "add", "notify", "wait", "waitAsync"]) {
  const original = Atomics[name];
  Atomics[name] = (proxy, index, ...rest) => {
    const array = targets.get(proxy) ?? proxy;
    if (/wait|notify/.test(name)) return original(array, index, ...rest);
    const access = { ...placeOf(array, index), isOrdered: true, isWord: true };
    if (isShared(array) && name !== "store") listener.load(access);
    const result = original(array, index, ...rest);
    if (isShared(array) && name !== "load") listener.store(access);
    // On arm64 it takes a release and then an acquire.
    if (isBarrier(array) && name === "load") listener.fence();
    return result;
  };
}

for (const name of Object.getOwnPropertyNames(DataView.prototype).filter((name) => /^[gs]et/.test(name))) {
  const original = DataView.prototype[name];
  DataView.prototype[name] = function (at, ...rest) {
    const access = isShared(this) && { at: this.byteOffset + at, size: name.match(/\d+/)[0] / 8 };
    if (access && name[0] === "g") listener.load(access);
    const result = original.call(this, at, ...rest);
    if (access && name[0] === "s") listener.store(access);
    return result;
  };
}

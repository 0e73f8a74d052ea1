export const hexOf = (bytes) => Buffer.from(bytes).toString("hex");

/** Reads a view through its getters alone, taking the names from `like`. */
export function readThrough(view, like) {
  if (ArrayBuffer.isView(like)) return view.toBytes?.() ?? view.toTypedArray();
  if (Array.isArray(like)) return [...view].map((element, index) => readThrough(element, like[index]));
  if (typeof like !== "object" || like === null) return view;
  return Object.fromEntries(Object.entries(like).map(([name, field]) => [name, readThrough(view[name], field)]));
}

export function* chunksOf(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

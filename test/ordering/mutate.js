// A loader that takes the ordering out of one of the functions in ordering.js.
const PLAIN = {
  fence: "() => {}",
  loadAcquire: "(words, index) => words[index]",
  storeOrdered: "(words, index, value) => void (words[index] = value)",
};

let name;

export function initialize(data) {
  name = data;
}

export async function load(url, context, nextLoad) {
  const module = await nextLoad(url, context);
  if (!url.endsWith("/memory/ordering.js")) return module;
  return { ...module, source: `${module.source}`.replace(`const ${name} =`, `$& ${PLAIN[name]}, original =`) };
}

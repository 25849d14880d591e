/** What a client of an earlier OpenAPI document would find broken in a later one. Additions break nothing. */

const resolved = (document, schema) =>
  schema?.$ref ? resolved(document, document.components.schemas[schema.$ref.split('/').at(-1)]) : schema;
const lacking = (these = [], those = []) => [these].flat().filter((each) => ![those].flat().includes(each));

export function breaches(earlier, later) {
  const compared = new Set();

  /** What a client sends must still be taken, and what it reads must still be given. */
  function inSchema(place, before, after, isSent) {
    if (!before) return [];
    if (!after) return [`${place} is gone`];
    const key = before.$ref && `${before.$ref} ${after.$ref} ${isSent}`;
    if (key && compared.has(key)) return [];
    compared.add(key);
    const [old, now] = [resolved(earlier, before), resolved(later, after)];
    const [narrow, wide] = isSent ? [old, now] : [now, old];
    const inside = (name, ...pair) => inSchema(place + name, ...pair, isSent);
    return [
      ...(wide.type ? lacking(narrow.type ?? 'any', wide.type) : []).map(
        (type) => `${place} differs in the type ${type}`,
      ),
      ...(isSent && now.enum ? lacking(old.enum ?? 'others', now.enum) : []).map(
        (value) => `${place} refuses ${value}`,
      ),
      ...lacking(wide.required, narrow.required).map((name) => `${place}.${name} differs in whether it is required`),
      ...Object.entries(old.properties ?? {}).flatMap(([name, each]) =>
        inside(`.${name}`, each, now.properties?.[name]),
      ),
      ...['allOf', 'anyOf', 'oneOf'].flatMap((kind) =>
        (old[kind] ?? []).flatMap((each, index) => inside('', each, now[kind]?.[index])),
      ),
      ...inside('[]', old.items, now.items),
    ];
  }

  const inContent = (place, before, after, isSent) =>
    Object.entries(before?.content ?? {}).flatMap(([type, { schema }]) =>
      inSchema(place, schema, after?.content?.[type]?.schema, isSent),
    );

  const asSchema = ({ parameters = [] }) => ({
    properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  });

  return Object.entries(earlier.paths).flatMap(([path, operations]) =>
    Object.entries(operations).flatMap(([method, old]) => {
      const [place, now] = [`${method} ${path}`, later.paths[path]?.[method]];
      if (!now) return [`${place} is gone`];
      return [
        ...inSchema(`${place} parameters`, asSchema(old), asSchema(now), true),
        ...inContent(`${place} request`, old.requestBody, now.requestBody, true),
        ...Object.entries(old.responses).flatMap(([status, reply]) =>
          inContent(`${place} ${status}`, reply, now.responses[status], false),
        ),
      ];
    }),
  );
}

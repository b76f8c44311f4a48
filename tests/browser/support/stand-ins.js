// Simulated services on loopback. Each follows the documented requests, replies, errors and empty results of a real
// one, and none has been compared with the live service.
import { text } from "node:stream/consumers";
import { listen } from "../../../.dev/serve.mjs";

export const KEY = "stand-in-key-123456";
export const ADMIN_KEY = "stand-in-admin-key-654321";

export const PAGES = [
  {
    title: "Aurora",
    url: "https://example.org/aurora",
    text: "An aurora is a glow in the polar sky, caused by the solar wind.",
  },
  {
    title: "Solar wind",
    url: "https://example.org/solar-wind",
    text: "The solar wind is a stream of charged particles.",
  },
  { title: "极光", url: "https://example.org/jiguang", text: "极光是出现在高纬度地区的发光现象。" },
];

const words = (text) =>
  String(text ?? "")
    .toLowerCase()
    .match(/\p{Script=Han}|[^\p{Script=Han}\P{L}]+|\d+/gu) ?? [];
const overlap = (query, text) => words(query).filter((word) => words(text).includes(word)).length;
const best = (items, score) =>
  items
    .map((item) => [item, score(item)])
    .filter(([, score]) => score > 0)
    .sort((a, b) => b[1] - a[1]);
const pagesFor = (query) => best(PAGES, (page) => overlap(query, page.text)).map(([page]) => page);
const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
const hasKey = ({ headers }) => headers.authorization === `Bearer ${KEY}`;

/** `answer` returns `[status, body, contentType?]`. Set `cors` to false to send no CORS header, and `reply` to force one answer. */
export async function standIn(answer) {
  const service = { requests: [], cors: true, reply: null };
  const server = await listen(async (request, response) => {
    const allowed = request.headers["access-control-request-headers"] ?? "";
    const cors = service.cors
      ? {
          "access-control-allow-origin": "*",
          "access-control-allow-headers": allowed,
          "access-control-max-age": "0",
        }
      : {};
    if (request.method === "OPTIONS") return void response.writeHead(204, cors).end();
    const { pathname: path, searchParams } = new URL(request.url, "http://stand-in");
    const sent = await text(request);
    const received = {
      method: request.method,
      url: request.url,
      path,
      query: Object.fromEntries(searchParams),
      headers: request.headers,
      body: sent && JSON.parse(sent),
    };
    service.requests.push(received);
    const [status, body, type = "application/json"] = service.reply ?? answer(received);
    response
      .writeHead(status, { ...cors, "content-type": type })
      .end(typeof body === "string" ? body : JSON.stringify(body));
  });
  return Object.assign(service, server);
}

export const wikipedia = () =>
  standIn(({ path, query }) => {
    if (path !== "/w/api.php" || query.format !== "json" || query.origin !== "*")
      return [404, "Not found", "text/html"];
    if (query.gsrsearch.includes("insource:/(/"))
      return [
        200,
        {
          error: {
            code: "cirrussearch-regex-syntax-error",
            info: "Regular expression syntax error",
          },
        },
      ];
    if (query.gsrsearch.length > 300)
      return [
        200,
        {
          error: {
            code: "cirrussearch-query-too-long",
            info: "Search request is longer than the maximum allowed length.",
          },
        },
      ];
    // Pages are keyed by id and not in the order of their rank.
    const pages = pagesFor(query.gsrsearch).map((page, rank) => [
      900 - rank,
      {
        pageid: 900 - rank,
        ns: 0,
        title: page.title,
        index: rank + 1,
        extract: page.text,
        fullurl: page.url,
      },
    ]);
    return [
      200,
      {
        batchcomplete: "",
        ...(pages.length > 0 && { query: { pages: Object.fromEntries(pages) } }),
      },
    ];
  });

const jinaError = (code, status, name, message) => [
  code,
  { data: null, code, name, status, message },
];

export const jinaSearch = () =>
  standIn((request) => {
    if (!hasKey(request))
      return jinaError(401, 40102, "AuthenticationFailedError", "Invalid API key.");
    const data = pagesFor(request.query.q).map(({ title, url, text }) => ({
      title,
      url,
      description: text,
      content: "",
    }));
    return data.length > 0
      ? [200, { code: 200, status: 20000, data }]
      : jinaError(
          422,
          42206,
          "AssertionFailureError",
          `No search results available for query ${request.query.q}`,
        );
  });

export const jinaReader = () =>
  standIn(({ url }) => {
    const page = PAGES.find((page) => `/${page.url}` === url);
    const data = page
      ? { title: page.title, url: page.url, content: page.text }
      : { title: "", url, content: "Gone", warning: "Target URL returned error 404: Not Found" };
    return [200, { code: 200, status: 20000, data }];
  });

export const tavily = () =>
  standIn((request) => {
    if (request.method !== "POST" || request.path !== "/search")
      return [404, { detail: "Not Found" }];
    if (!hasKey(request))
      return [401, { detail: { error: "Unauthorized: missing or invalid API key." } }];
    const results = pagesFor(request.body.query).map(({ title, url, text }, rank) => ({
      title,
      url,
      content: text,
      score: 0.9 / (rank + 1),
    }));
    return [
      200,
      { query: request.body.query, results: results.slice(0, request.body.max_results) },
    ];
  });

export const searxng = ({ json = true } = {}) =>
  standIn(({ path, query }) => {
    if (path !== "/search") return [404, "Not found", "text/html"];
    if (!json || query.format !== "json") return [403, "<title>403 Forbidden</title>", "text/html"];
    return [
      200,
      {
        query: query.q,
        results: pagesFor(query.q).map(({ title, url, text }) => ({ title, url, content: text })),
        unresponsive_engines: [],
      },
    ];
  });

/** `indexes` maps a name to `{ fields, records }`, with fields as in an index definition. */
export const azure = (indexes = {}) =>
  standIn(({ method, path, query, headers, body }) => {
    const error = (status, message) => [status, { error: { code: "", message } }];
    const [, name, route] = path.match(/^\/indexes(?:\/([^/]+)\/docs\/(.+))?$/) ?? [];
    const writes = !name || route === "index";
    if (!query["api-version"])
      return error(400, "Invalid or missing api-version query string parameter.");
    if (![ADMIN_KEY, ...(writes ? [] : [KEY])].includes(headers["api-key"]))
      return error(403, "Authorization failed.");
    if (!name) {
      if (indexes[body.name])
        return error(409, `Cannot create index '${body.name}' because it already exists.`);
      if (body.fields.filter((field) => field.key && field.type === "Edm.String").length !== 1)
        return error(400, "An index needs exactly one key field.");
      indexes[body.name] = { ...body, records: [] };
      return [201, body];
    }
    const index = indexes[name];
    if (!index) return error(404, `The index '${name}' for service 'stand-in' was not found.`);
    const declared = (name) => index.fields.find((field) => field.name === name);
    const key = index.fields.find((field) => field.key).name;
    const shown = (record) =>
      Object.fromEntries(
        index.fields
          .filter((field) => field.retrievable !== false)
          .map(({ name }) => [name, record[name] ?? null]),
      );
    if (route === "index") {
      const stranger = body.value
        .flatMap(Object.keys)
        .find((name) => name !== "@search.action" && !declared(name));
      if (stranger)
        return error(
          400,
          `The property '${stranger}' does not exist on type 'search.documentFields'.`,
        );
      const value = body.value.map((record) => {
        const status = /^[\w=-]{1,1024}$/.test(record[key]);
        if (status)
          index.records = [...index.records.filter((known) => known[key] !== record[key]), record];
        return {
          key: record[key],
          status,
          errorMessage: status ? null : "Invalid document key.",
          statusCode: status ? 201 : 400,
        };
      });
      return [value.every((result) => result.status) ? 200 : 207, { value }];
    }
    if (method === "GET") {
      const record = index.records.find((record) => record[key] === decodeURIComponent(route));
      return record ? [200, shown(record)] : [404, ""];
    }
    const searched = body.searchFields?.split(",") ?? [];
    for (const name of searched) {
      if (!declared(name)) return error(400, `Unknown field '${name}' in search field list.`);
      if (declared(name).searchable === false)
        return error(400, `The field '${name}' in the search field list is not searchable.`);
    }
    const near = body.vectorQueries?.[0];
    if (near && declared(near.fields)?.dimensions !== near.vector.length)
      return error(400, `The vector field '${near.fields}' has other dimensions.`);
    const score = (record) =>
      near
        ? 1 / (2 - dot(near.vector, record[near.fields]))
        : body.search === "*"
          ? 1
          : overlap(body.search, searched.map((name) => record[name]).join(" "));
    const found = best(index.records, score);
    return [
      200,
      {
        ...(body.count && { "@odata.count": found.length }),
        value: found
          .slice(0, body.top)
          .map(([record, score]) => ({ "@search.score": score, ...shown(record) })),
      },
    ];
  });

/** `collections` maps a name to `{ fields, functions, records }`, with fields as `collections/describe` gives them. */
export const milvus = (collections = {}) =>
  standIn((request) => {
    const { body } = request;
    const [ok, error] = [
      (data) => [200, { code: 0, data }],
      (code, message) => [200, { code, message }],
    ];
    const route = request.path.replace("/v2/vectordb/", "");
    if (!hasKey(request)) return [401, { code: 1800, message: "user hasn't authenticated" }];
    const collection = collections[body.collectionName];
    if (route === "collections/has") return ok({ has: Boolean(collection) });
    if (route === "collections/create") {
      const fields = body.schema.fields.map((field) => ({
        name: field.fieldName,
        type: field.dataType,
        primaryKey: Boolean(field.isPrimary),
      }));
      collections[body.collectionName] = {
        fields,
        functions: body.schema.functions.map((own) => ({ ...own, type: 1 })),
        records: [],
      };
      return ok({});
    }
    if (!collection)
      return error(
        100,
        `can't find collection[database=default][collection=${body.collectionName}]`,
      );
    const { fields, functions, records } = collection;
    const key = fields.find((field) => field.primaryKey).name;
    const lacks = (name) => !fields.some((field) => field.name === name);
    if (route === "collections/describe")
      return ok({
        collectionName: body.collectionName,
        fields,
        functions,
        load: "LoadStateLoaded",
      });
    if (route === "entities/upsert") {
      if (
        body.data
          .flatMap(Object.values)
          .some((value) => typeof value === "string" && Buffer.byteLength(value) > 65_535)
      )
        return error(1100, "length of varchar field exceeds max length: invalid parameter");
      collection.records = [
        ...records.filter((known) => !body.data.some((record) => record[key] === known[key])),
        ...body.data,
      ];
      return ok({ upsertCount: body.data.length });
    }
    if (body.outputFields[0] === "count(*)")
      return body.limit === 0
        ? ok([{ "count(*)": records.length }])
        : error(1100, "count entities with pagination is not allowed");
    const searches = route === "entities/query" ? [] : (body.search ?? [body]);
    const unknown = [
      ...body.outputFields.filter((name) => name !== "*"),
      ...searches.map((search) => search.annsField),
    ].find(lacks);
    if (unknown) return error(1100, `field ${unknown} not exist`);
    const shown = (record) =>
      body.outputFields[0] === "*"
        ? record
        : Object.fromEntries([key, ...body.outputFields].map((name) => [name, record[name]]));
    if (route === "entities/query")
      return ok(
        records
          .filter((record) => body.exprParams?.ids.includes(record[key]) ?? true)
          .slice(0, body.limit)
          .map(shown),
      );
    const weights = body.rerank?.params.weights ?? [1];
    if (weights.length !== searches.length || weights.some((weight) => weight < 0 || weight > 1))
      return error(1100, "rank param weight should be in range [0, 1]");
    const input = (field) =>
      functions.find((own) => own.outputFieldNames[0] === field)?.inputFieldNames[0];
    const part = ({ data: [data], annsField }, record) =>
      input(annsField) ? overlap(data, record[input(annsField)]) : dot(data, record[annsField]);
    const found = best(records, (record) =>
      dot(
        weights,
        searches.map((search) => part(search, record)),
      ),
    );
    return ok(
      found.slice(0, body.limit).map(([record, distance]) => ({ distance, ...shown(record) })),
    );
  });

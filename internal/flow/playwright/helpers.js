// The element of this very name or, if there is none, the one whose name holds it.
function named(scope, role, name) {
  const within = scope.page ? scope : scope.locator(":root");
  const exact = { name, exact: true };
  return within.getByRole(role, exact).or(within.filter({ hasNot: within.page().getByRole(role, exact) }).getByRole(role, { name }));
}

// The elements of a role whose text or name holds some words.
function holding(scope, role, ...parts) {
  return scope.getByRole(role).filter({ hasText: like(...parts) }).or(scope.getByRole(role, { name: like(...parts) }));
}

// A pattern for text that holds the parts, with anything between them. It does not end in the middle of a number.
function like(...parts) {
  return new RegExp(`${/^\d/.test(parts[0]) ? "(?<!\\d)" : ""}${sourceOf(parts)}${/\d$/.test(parts.at(-1)) ? "(?!\\d)" : ""}`, "i");
}

// A pattern for text that is the parts, with anything between them. An icon font's characters may stand at its ends.
function whole(...parts) {
  return new RegExp(`^[\\s\\ue000-\\uf8ff]*${sourceOf(parts)}[\\s\\ue000-\\uf8ff]*$`, "i");
}

function sourceOf(parts) {
  return parts.map((part) => part.replace(/[^\w\s]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`).replace(/\s+/g, "\\s*")).join("[^]*");
}

// What a field holds, as a person reads it.
function valueOf(field) {
  return expect.poll(() => field.first().evaluate((e) => (e.selectedOptions ? [...e.selectedOptions].map((o) => o.label).join(", ") : (e.value ?? e.innerText))));
}

// Counts elements now, and returns the check that fewer of each are left.
async function leaving(...locators) {
  const counts = await Promise.all(locators.map((locator) => locator.count()));
  return async () => {
    for (const [i, locator] of locators.entries()) {
      await expect.poll(() => locator.count(), `${locator} goes`).toBeLessThan(Math.max(counts[i], 1));
    }
  };
}

// Sets a field of any kind.
async function set(field, value) {
  const kind = await field.evaluate((e) => (e.selectedOptions ? "select" : e.getAttribute("role") || e.type));
  if (["checkbox", "radio", "switch"].includes(kind)) await field.setChecked(value === "true");
  else if (kind === "select") await field.selectOption(value);
  else await field.fill(value);
}

function secret(name) {
  if (!process.env[name]) throw new Error(`Set ${name} in the environment.`);
  return process.env[name];
}

// Gathers requests and errors. check compares those since the last check with the requests that a step expects.
function watch(context, knownErrors) {
  let requests = [], errors = [];
  const note = (request, status) => requests.push(`${request.method()} ${new URL(request.url()).pathname} ${status}`);
  context.on("response", (response) => note(response.request(), response.status() === 304 ? 200 : response.status()));
  context.on("requestfailed", (request) => note(request, "failed"));
  context.on("weberror", (thrown) => errors.push(`Uncaught ${thrown.error().name}: ${thrown.error().message}`));
  context.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) errors.push(message.text());
  });
  return async function check(...expected) {
    for (const [pattern, count, orMore] of expected) {
      const made = expect.poll(() => requests.filter((request) => pattern.test(request)).length, `requests like ${pattern}`);
      await (orMore ? made.toBeGreaterThanOrEqual(count) : made.toBe(count));
    }
    expect(errors.filter((error) => !knownErrors.some((pattern) => pattern.test(error))), "errors on the page").toEqual([]);
    requests = [];
    errors = [];
  };
}

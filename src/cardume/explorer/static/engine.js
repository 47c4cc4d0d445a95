// Questions to the Python engine, which does all of the clustering.

export async function ask(question, state = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(state) };
  const response = await fetch(`api/${question}`, request).catch(() => {
    throw new Error("The engine does not answer. Is cardume explore still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { isRefusal: response.status < 500 });
  return answer;
}

export function unpack(text) {
  const bytes = atob(text);
  const labels = new Uint8Array(bytes.length);
  for (let at = 0; at < labels.length; at++) labels[at] = bytes.charCodeAt(at);
  return labels;
}

/** Fetch a run, and give each frame the labels and regions that it keeps from the one before. */
export async function askRun(state) {
  const run = await ask("run", state);
  run.frames.forEach((frame, at) => {
    const before = run.frames[at - 1];
    frame.labels = frame.labels ? unpack(frame.labels) : before?.labels;
    frame.regions ??= before?.regions;
  });
  return { ...run, asked: state };
}

/** Run a task one at a time. Calls that come meanwhile lead to just one more run. */
export function coalesced(task) {
  let isRunning = false;
  let isDue = false;
  return async () => {
    isDue = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isDue) {
        isDue = false;
        await task();
      }
    } finally {
      isRunning = false;
    }
  };
}

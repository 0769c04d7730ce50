/** @param {number} durationMs */
export function sleep(durationMs) {
  return new Promise((resolve) => setTimeout(resolve, durationMs));
}

/**
 * Returns a function that asks for a run of `task`. Runs never overlap, and any number of requests
 * made during one are served by the next, so a burst of updates costs a few queries.
 * @param {() => Promise<void>} task
 * @param {(error: unknown) => void} onError
 */
export function coalesce(task, onError) {
  const pauseMs = 150;
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await task().catch(onError);
      await sleep(pauseMs);
    }
    running = false;
  };
}

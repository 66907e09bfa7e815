const tagsOf = (images?: string[]) =>
  images?.map(image => image.replace(/.*:/, '')).join();

/** A placement in the words of the stories. */
export function summaryOf(placement) {
  const { health, message, images, replicas, versions, rollout } = placement;
  const { next, serving } = versions ?? {};
  const { checks, steps = [] } = rollout ?? {};
  return {
    health,
    message,
    replicas,
    version: tagsOf(images),
    serving: tagsOf(serving),
    next: next && {
      version: tagsOf(next.images),
      state: next.state,
      serves: next.serves,
    },
    strategy: rollout?.strategy,
    promoted: rollout?.promoted,
    aborted: rollout?.aborted,
    steps: steps.map(it => it.label),
    step: steps.find(it => it.state === 'current')?.label,
    weight: rollout?.weight?.actual,
    pause: rollout?.pause?.label,
    checks: checks?.names,
    failed: checks?.failed,
    failures: checks?.failures.map(it => it.message),
  };
}

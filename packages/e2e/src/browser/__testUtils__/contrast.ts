import axe from 'axe-core';
import type { Locator } from 'playwright-core';

/** Runs in the page, after axe has been put there. */
function measure(roots: Element[]) {
  // Colours that are still changing are not those that people read.
  for (const animation of document.getAnimations()) {
    if (animation instanceof CSSTransition) animation.finish();
  }
  return (window as any).axe
    .run(roots, { runOnly: ['color-contrast'] })
    .then(({ passes, violations }) => ({
      measured: passes[0]?.nodes.length ?? 0,
      faint: (violations[0]?.nodes ?? []).map(
        node => `${node.html.slice(0, 120)}: ${node.any[0].message}`,
      ),
    }));
}

/**
 * Measures all text within some elements against WCAG's 4.5:1, in dark and light mode.
 *
 * @param show - Brings up what is to be measured, as a change of mode draws the page anew.
 */
export async function expectReadable(
  roots: Locator,
  show: () => Promise<unknown>,
) {
  const page = roots.page();
  await page.evaluate(axe.source);
  // The present mode goes first, as an app that is still starting misses a change.
  const isDark = await page.evaluate(
    "matchMedia('(prefers-color-scheme: dark)').matches",
  );
  const modes = isDark
    ? (['dark', 'light'] as const)
    : (['light', 'dark'] as const);
  for (const colorScheme of modes) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`body[data-theme-mode=${colorScheme}]`).waitFor();
    await show();
    const { faint, measured } = await roots.evaluateAll(measure);
    expect({ colorScheme, faint }).toEqual({ colorScheme, faint: [] });
    expect(measured).toBeGreaterThan(0);
  }
}

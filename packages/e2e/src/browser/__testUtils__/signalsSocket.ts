import type { Page, WebSocketRoute } from 'playwright-core';

const GOING_AWAY = 1001;

/** Passes the page's signals socket through to the real backend, and can cut it. */
export async function interceptSignals(page: Page) {
  const open = new Set<WebSocketRoute>();
  let refusing = false;
  await page.routeWebSocket(/\/api\/signals/, async socket => {
    if (refusing) {
      await socket.close({ code: GOING_AWAY });
    } else {
      socket.connectToServer();
      open.add(socket);
    }
  });

  return {
    /** Closes as a proxy that shuts down does. The stock client never retries after that. */
    async cut() {
      refusing = true;
      for (const socket of open) await socket.close({ code: GOING_AWAY });
      open.clear();
    },
    restore() {
      refusing = false;
    },
  };
}

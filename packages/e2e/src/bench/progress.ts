/** Says on stderr what is going on, after the time since the start. */
export function progress(message: string): void {
  const seconds = Math.floor(process.uptime());
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  process.stderr.write(`[${clock}] ${message}\n`);
}

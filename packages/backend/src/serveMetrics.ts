import { metrics } from '@opentelemetry/api';

/** Call it before any plugin starts, as a meter that is taken earlier records nothing. */
export async function serveMetrics(port: number): Promise<void> {
  const { PrometheusExporter } =
    await import('@opentelemetry/exporter-prometheus');
  const { MeterProvider } = await import('@opentelemetry/sdk-metrics');
  const exporter = new PrometheusExporter({ host: '127.0.0.1', port });
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [exporter] }));
}

import { getOrCreate } from '@capstan-gitops/core';
import type { CapstanConfig } from '../../config/readCapstanConfig';
import type { CompositionProvider } from '../../extensions/compositionProviders';
import type { FormSource } from '../../extensions/formSources';
import type { InfrastructureIndexService } from '../../infrastructure/InfrastructureIndexService';
import { CRDS } from '../../mirror/CrdWatch';
import type { MirrorService } from '../../mirror/types';
import { builtInCompositionProviders } from '../../providers';
import { KindReader, type ListedDefinition, type Tool } from './KindReader';
import { ListedForm } from './ListedForm';

/** For a read that failed, and for a cluster whose CRDs cannot be watched. */
const RETRY_MS = 10_000;
/** A list tells of each of its objects, and one reading serves for all. */
const SETTLE_MS = 100;

interface Services {
  mirror: MirrorService;
  infrastructure: Pick<InfrastructureIndexService, 'definitions'>;
}

/** Shares the index's watch of definitions, and keeps the schemas of the listed ones alone. */
function watchTool(
  provider: CompositionProvider,
  names: string[],
  mirror: MirrorService,
): Tool {
  const { definitionKind, forms } = provider;
  return {
    provider,
    definitions: mirror.watch({
      ...definitionKind,
      reproject: undefined,
      project(raw) {
        const definition = definitionKind.project(raw);
        return definition && names.includes(definition.name)
          ? { ...definition, form: forms?.readDefinition(raw) }
          : undefined;
      },
    }),
    compositions: forms?.compositionKind && mirror.watch(forms.compositionKind),
  };
}

/** The forms of the kinds in `capstan.forms.definitions`. With none, it watches nothing. */
export function createDefinitionSource(
  config: CapstanConfig,
  { mirror, infrastructure }: Services,
): FormSource {
  const { definitions } = config.forms;
  const tools = new Map<CompositionProvider, Tool>();
  // The built-in ones serve forms without the index too. A module may add its own after the start.
  const providers = () => [
    ...new Set([
      ...builtInCompositionProviders(config),
      ...infrastructure.definitions().keys(),
    ]),
  ];
  const providerOf = (listed: ListedDefinition) =>
    providers().find(it => it.id === listed.provider);
  const toolOf = (provider: CompositionProvider) =>
    getOrCreate(tools, provider, () => {
      const own = definitions.filter(it => it.provider === provider.id);
      return watchTool(
        provider,
        own.map(it => it.name),
        mirror,
      );
    });

  return {
    id: 'definitions',
    async start(context) {
      if (definitions.length === 0) return { documents: () => [] };
      const stops: (() => void)[] = [];
      const followed = new Set<Tool>();
      let onRead = () => {};
      const firstRead = new Promise<void>(resolve => (onRead = resolve));
      let isStopped = false;

      const forms = definitions.map(listed => {
        const reader = new KindReader(listed, mirror, providers);
        const kind = listed.provider
          ? (providerOf(listed)?.definitionKind.kind ?? listed.provider)
          : CRDS.kind;
        const name = `${kind} ${listed.name}`;
        async function read(cluster: string) {
          if (!listed.provider) return reader.read(cluster);
          const provider = providerOf(listed);
          if (provider) return reader.read(cluster, follow(toolOf(provider)));
          throw new Error(
            `The provider ${listed.provider} is switched off, or no module has added it`,
          );
        }
        return new ListedForm({ listed, name, config, mirror, context, read });
      });

      function refresh() {
        if (isStopped) return;
        forms.forEach(async form => {
          await form.refresh();
          if (form.isWaiting) soon();
          else if (!forms.some(it => it.isWaiting)) onRead();
        });
      }

      function follow(tool: Tool): Tool {
        if (followed.has(tool) || isStopped) return tool;
        followed.add(tool);
        for (const kind of [tool.definitions, tool.compositions])
          if (kind) stops.push(kind.subscribe(soon));
        return tool;
      }

      let pending: NodeJS.Timeout | undefined;
      function soon() {
        pending ??= setTimeout(() => {
          pending = undefined;
          refresh();
        }, SETTLE_MS).unref();
      }

      for (const form of forms) await form.restore();
      const timer = setInterval(refresh, RETRY_MS).unref();
      stops.push(mirror.crds().subscribe(soon), mirror.onSourcesChange(soon));
      refresh();
      return {
        documents: () => forms.map(it => it.document),
        firstRead,
        stop() {
          isStopped = true;
          clearInterval(timer);
          clearTimeout(pending);
          for (const stop of stops) stop();
        },
      };
    },
  };
}

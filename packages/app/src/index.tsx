import '@backstage/ui/css/styles.css';
import { createApp } from '@backstage/frontend-defaults';
import apiDocsPlugin from '@backstage/plugin-api-docs/alpha';
import catalogGraphPlugin from '@backstage/plugin-catalog-graph/alpha';
import catalogPlugin from '@backstage/plugin-catalog/alpha';
import notificationsPlugin from '@backstage/plugin-notifications/alpha';
import orgPlugin from '@backstage/plugin-org/alpha';
import scaffolderPlugin from '@backstage/plugin-scaffolder/alpha';
import signalsPlugin from '@backstage/plugin-signals/alpha';
import capstanPlugin from '@capstan-gitops/backstage-plugin-capstan';
import { createRoot } from 'react-dom/client';
import './host.css';
import { hostModule } from './hostModule';

const app = createApp({
  features: [
    catalogPlugin,
    catalogGraphPlugin,
    apiDocsPlugin,
    orgPlugin,
    scaffolderPlugin,
    signalsPlugin,
    notificationsPlugin,
    capstanPlugin,
    hostModule,
  ],
});

createRoot(document.getElementById('root')!).render(app.createRoot());

import { PluginHeader } from '@backstage/ui';
import { RiServerLine } from '@remixicon/react';
import type { ReactNode } from 'react';

/** The heading that the new frontend system gives a page by itself. */
export function PageFrame(props: { title: string; children: ReactNode }) {
  return (
    <>
      <PluginHeader title={props.title} icon={<RiServerLine />} />
      {props.children}
    </>
  );
}

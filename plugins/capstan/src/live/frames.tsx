import { Flex } from '@backstage/ui';
import type { ReactNode } from 'react';
import { Panel } from '../shared/Panel';
import { Section, type SectionProps } from '../shared/Section';
import { LiveContent, type LiveContentProps } from './LiveContent';
import { LiveIndicator } from './LiveIndicator';

/** A section of a page that holds only live content, and says whether it updates. */
export function LiveSection<T>(
  props: LiveContentProps<T> & Pick<SectionProps, 'title' | 'summary'>,
) {
  return (
    <Section {...props} aside={<LiveIndicator live={props.live} />}>
      <LiveContent {...props} />
    </Section>
  );
}

/** A card on an entity's overview. It mentions live updates only while they are interrupted. */
export function LiveCard<T>(
  props: LiveContentProps<T> & { title: string; link?: ReactNode },
) {
  const { title, link, live } = props;
  const warning = live.link === 'interrupted' && <LiveIndicator live={live} />;
  const withLink = link && (
    <Flex align="center" gap="3">
      {warning}
      {link}
    </Flex>
  );
  return (
    <Panel large title={title} aside={withLink ?? warning}>
      <LiveContent {...props} />
    </Panel>
  );
}

import {
  Sidebar,
  SidebarDivider,
  SidebarGroup,
  SidebarItem,
  SidebarSpace,
} from '@backstage/core-components';
import type { NavContentComponentProps } from '@backstage/plugin-app-react';
import { NotificationsSidebarItem } from '@backstage/plugin-notifications';
import { RiMenuLine } from '@remixicon/react';
import styles from './HostSidebar.module.css';
import { UserSwitcher } from './UserSwitcher';

export function HostSidebar({ navItems }: NavContentComponentProps) {
  const items = navItems.withComponent(item => (
    <SidebarItem icon={() => item.icon} to={item.href} text={item.title} />
  ));
  // Its own item, below, also shows the number of unread notifications.
  items.take('page:notifications');
  return (
    <Sidebar>
      <div className={styles.brand}>
        <img src="/icon.svg" alt="" width={28} height={28} />
        Capstan
      </div>
      <SidebarDivider />
      <SidebarGroup label="Menu" icon={<RiMenuLine />}>
        {items.take('page:catalog')}
        {items.take('page:scaffolder')}
        {items.rest({ sortBy: 'title' })}
        <SidebarSpace />
        <SidebarDivider />
        <NotificationsSidebarItem />
        <UserSwitcher />
      </SidebarGroup>
    </Sidebar>
  );
}

import type { LucideIcon } from 'lucide-react';
import { DropdownMenu, Popover as PopoverPrimitive } from 'radix-ui';
import type { ComponentProps, ReactNode } from 'react';
import { twMerge } from 'tailwind-merge';
import { useDenialReason, type Permission } from '@/api/role';
import { Keys } from '@/components/keys';

interface MenuProps {
  trigger: ReactNode;
  align?: 'start' | 'end';
  children: ReactNode;
}

export function Menu({ trigger, align = 'end', children }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          className="floating max-h-(--radix-dropdown-menu-content-available-height) max-w-80 min-w-52 overflow-y-auto p-1"
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface MenuItemProps extends ComponentProps<typeof DropdownMenu.Item> {
  icon: LucideIcon;
  keys?: string;
  danger?: boolean;
  /** Disables the control if the signed-in key lacks this permission. */
  needs?: Permission;
}

export function MenuItem({
  icon: Icon,
  keys,
  danger,
  needs,
  disabled,
  children,
  ...rest
}: MenuItemProps): ReactNode {
  const denialReason = useDenialReason(needs);
  return (
    <DropdownMenu.Item
      title={denialReason}
      disabled={disabled || Boolean(denialReason)}
      className={twMerge(
        'flex h-8 cursor-pointer items-center gap-2 rounded-md px-2 outline-none data-disabled:opacity-50 data-highlighted:bg-wash',
        danger && 'text-danger',
      )}
      {...rest}
    >
      <Icon className={danger ? undefined : 'text-muted'} />
      <span className="flex-1 truncate">{children}</span>
      {keys && <Keys keys={keys} />}
    </DropdownMenu.Item>
  );
}

export function MenuSeparator(): ReactNode {
  return <DropdownMenu.Separator className="-mx-1 my-1 border-t" />;
}

export function Popover({
  trigger,
  label,
  align = 'end',
  children,
}: MenuProps & { label: string }): ReactNode {
  return (
    <PopoverPrimitive.Root>
      <PopoverPrimitive.Trigger asChild>{trigger}</PopoverPrimitive.Trigger>
      <PopoverPrimitive.Portal>
        <PopoverPrimitive.Content
          aria-label={label}
          align={align}
          sideOffset={4}
          collisionPadding={8}
          className="floating w-64 space-y-4 p-4"
        >
          {children}
        </PopoverPrimitive.Content>
      </PopoverPrimitive.Portal>
    </PopoverPrimitive.Root>
  );
}

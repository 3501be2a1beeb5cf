import { LoaderCircle, type LucideIcon } from 'lucide-react';
import { Tooltip } from 'radix-ui';
import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { twMerge } from 'tailwind-merge';
import { useDenialReason, type Permission } from '@/api/role';
import { Keys } from '@/components/keys';

const variants = {
  primary: 'bg-accent text-white shadow-xs hover:bg-accent/90',
  secondary: 'border border-edge bg-raised shadow-xs hover:bg-wash',
  ghost:
    'text-muted hover:bg-wash hover:text-ink aria-expanded:bg-wash aria-pressed:bg-wash aria-pressed:text-ink',
  danger: 'border border-edge bg-raised text-danger shadow-xs hover:bg-danger/10',
};

type Variant = keyof typeof variants;

/** For a link that looks like a button. */
export function getButtonClass(variant: Variant = 'secondary', className?: string): string {
  return twMerge(
    'inline-flex h-8 shrink-0 items-center justify-center gap-1.5 rounded-md px-3 font-medium whitespace-nowrap transition-colors disabled:pointer-events-none disabled:opacity-50',
    variants[variant],
    className,
  );
}

interface ButtonProps extends ComponentProps<'button'> {
  variant?: Variant;
  icon?: LucideIcon;
  busy?: boolean;
  /** Disables the control if the signed-in key lacks this permission. */
  needs?: Permission;
  /** Set where a quick second click means "once more", as in paging. */
  repeatable?: boolean;
}

const DOUBLE_CLICK_MS = 500;

/** Shared by all buttons, since the first click may put another button under the pointer. */
let lastClickTime = -Infinity;

function isSecondClick({ detail, timeStamp }: MouseEvent): boolean {
  if (detail > 1 && timeStamp - lastClickTime < DOUBLE_CLICK_MS) return true;
  lastClickTime = timeStamp;
  return false;
}

export function Button({
  variant,
  icon: Icon,
  busy,
  needs,
  repeatable,
  onClick,
  disabled,
  className,
  children,
  ...rest
}: ButtonProps): ReactNode {
  const denialReason = useDenialReason(needs);
  return (
    <button
      type="button"
      title={denialReason}
      disabled={disabled || busy || Boolean(denialReason)}
      className={twMerge(getButtonClass(variant, className), denialReason && 'disabled:pointer-events-auto')}
      onClick={(event) => (!repeatable && isSecondClick(event) ? event.preventDefault() : onClick?.(event))}
      {...rest}
    >
      {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

/** A button whose `label` shows as a tooltip, with the `keys` of its shortcut. */
export function IconButton({
  label,
  keys,
  className,
  ...rest
}: ButtonProps & { icon: LucideIcon; label: string; keys?: string }): ReactNode {
  return (
    <Tooltip.Root>
      {/* Only a pointer opens it: a dialog that focuses this button would otherwise need two Escapes. */}
      <Tooltip.Trigger asChild onFocus={(event) => event.preventDefault()}>
        <Button variant="ghost" aria-label={label} className={twMerge('w-8 px-0', className)} {...rest} />
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content
          sideOffset={6}
          collisionPadding={8}
          className="floating flex items-center gap-2 rounded-md px-2 py-1 text-xs"
        >
          {label}
          {keys && <Keys keys={keys} />}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

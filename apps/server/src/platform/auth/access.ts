import { createHmac } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { KolmoError } from '@kolmo/core';
import type { Key, Session } from '../../generated/prisma/client.js';
import { DAY, LIMITS } from '../common/limits.js';
import { digest, isSameDigest, randomToken } from '../common/secrets.js';
import { sql, type Database, type Sql } from '../database/database.js';
import { RateLimit } from './rate-limit.js';
import { ADMIN, type Viewer } from './viewer.js';
import { WrongKeyLimit, type ClientAddress } from './wrong-key-limit.js';

/** From this length a random key cannot be guessed at any request rate. Every generated key is longer. */
const UNGUESSABLE_KEY_LENGTH = 32;

/** An API key, or a session token from the cookie. */
export type Credential = { key: string } | { token: string };

/**
 * Recognises keys, sessions and signatures. Nothing is cached, so a key that any process revokes fails at its
 * next use.
 */
export class Access {
  readonly #db: Database;
  readonly #admin: Viewer;
  readonly #secret: string;
  /** Browsers share cookies between the ports of a host, so each installation has its own name. */
  readonly cookieName: string;
  readonly rate = new RateLimit();
  /** Counted separately, so that revoked keys, which are long, cannot block a short admin key. */
  readonly #wrongKeys = { short: new WrongKeyLimit(), long: new WrongKeyLimit() };
  /** Tells open WebSockets to check their credential again. */
  readonly events = new EventEmitter<{ withdrawn: [] }>().setMaxListeners(0);

  private constructor(db: Database, adminKey: string, secret: string) {
    this.#db = db;
    this.#admin = { ...ADMIN, digest: digest(adminKey) };
    this.#secret = secret;
    this.cookieName = `kolmo_${this.sign('cookie name').slice(0, 8)}`;
  }

  static async open(db: Database, adminKey: string): Promise<Access> {
    const name = 'signing';
    await db.prisma.secret.createMany({ data: { name, value: randomToken() }, skipDuplicates: true });
    const { value } = await db.prisma.secret.findUniqueOrThrow({ where: { name } });
    return new Access(db, adminKey, value);
  }

  /**
   * Like `viewer`, with a limit on wrong keys. Past the limit a short key is not compared at all, since accepting the
   * right one would tell a guesser as much as before. Valid sessions and long keys always pass.
   */
  async authenticate(
    credential: Credential | undefined,
    address: ClientAddress,
  ): Promise<Viewer | undefined> {
    if (!credential || !('key' in credential)) return this.viewer(credential);
    const key = credential.key.trim();
    const isShort = key.length < UNGUESSABLE_KEY_LENGTH;
    const viewer = isShort ? undefined : await this.viewer(credential);
    if (viewer) return viewer;
    const limit = this.#wrongKeys[isShort ? 'short' : 'long'];
    limit.requireAllowance(address);
    // Only the admin key can be short.
    const keyDigest = digest(key);
    if (isSameDigest(keyDigest, this.#admin.digest)) return this.#admin;
    limit.countFailure(address, keyDigest);
    return undefined;
  }

  /** For a credential that `authenticate` has accepted before. */
  async viewer(credential: Credential | undefined): Promise<Viewer | undefined> {
    if (!credential) return undefined;
    if ('key' in credential) return this.#findViewer(digest(credential.key.trim()));
    const [session] = await this.#db.readShared<Pick<Session, 'keyDigest' | 'expiresAt'>>(
      sql`SELECT "keyDigest", "expiresAt" FROM "Session" WHERE "tokenDigest" = ${digest(credential.token)}`,
      'session by digest',
    );
    return session && session.expiresAt > new Date() ? this.#findViewer(session.keyDigest) : undefined;
  }

  async findViewerById(id: number): Promise<Viewer | undefined> {
    return id === ADMIN.id ? this.#admin : this.#findStoredKey(sql`id = ${id}`, 'key by id');
  }

  async #findViewer(keyDigest: string): Promise<Viewer | undefined> {
    if (isSameDigest(keyDigest, this.#admin.digest)) return this.#admin;
    return this.#findStoredKey(sql`digest = ${keyDigest}`, 'key by digest');
  }

  async #findStoredKey(condition: Sql, statementName: string): Promise<Viewer | undefined> {
    const [key] = await this.#db.readShared<Omit<Key, 'createdAt'>>(
      sql`SELECT id, name, digest, role::text, "allCollections", "collectionIds" FROM "Key" WHERE ${condition}`,
      statementName,
    );
    return key && { ...key, collectionIds: key.allCollections ? undefined : (key.collectionIds ?? []) };
  }

  /** The cookie holds a session token instead of the key, so that signing out revokes its access. */
  async signIn(
    key: string,
    address: ClientAddress,
  ): Promise<{ viewer: Viewer; token: string; expiresAt: Date }> {
    const viewer = await this.authenticate({ key }, address);
    if (!viewer) {
      throw new KolmoError(
        'UNAUTHENTICATED',
        'This key is not valid. Use the one that the server printed at its start, or ask its admin for one.',
      );
    }
    await this.rate.count(viewer);
    const token = randomToken();
    const expiresAt = new Date(Date.now() + LIMITS.sessionDays * DAY);
    await this.#db.prisma.session.create({
      data: { tokenDigest: digest(token), keyDigest: viewer.digest, expiresAt },
    });
    return { viewer, token, expiresAt };
  }

  async signOut(token: string): Promise<void> {
    await this.#db.prisma.session.deleteMany({ where: { tokenDigest: digest(token) } });
    this.events.emit('withdrawn');
  }

  sign(text: string): string {
    return createHmac('sha256', this.#secret).update(text).digest('base64url');
  }

  verify(text: string, signature: string): boolean {
    return isSameDigest(this.sign(text), signature);
  }
}

import type {
  AuthService,
  BackstageCredentials,
  HttpAuthService,
  PermissionsService,
  UserInfoService,
} from '@backstage/backend-plugin-api';
import {
  stringifyEntityRef,
  type CompoundEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import { NotAllowedError, NotFoundError } from '@backstage/errors';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import {
  AuthorizeResult,
  type AuthorizePermissionRequest,
  type BasicPermission,
} from '@backstage/plugin-permission-common';
import { capstanEntityReadPermission } from '@capstan-gitops/backstage-plugin-capstan-common';
import { stringAt } from '@capstan-gitops/core';
import type { Request } from 'express';

/** Decides what a caller may see. */
export class Access {
  constructor(
    private readonly httpAuth: HttpAuthService,
    private readonly permissions: PermissionsService,
    private readonly catalog: CatalogService,
    private readonly auth: AuthService,
    private readonly userInfo: UserInfoService,
  ) {}

  credentialsOf(
    request: Pick<Request, 'headers'>,
  ): Promise<BackstageCredentials> {
    return this.httpAuth.credentials(request as Request, {
      allow: ['user', 'service'],
    });
  }

  async allows(
    credentials: BackstageCredentials,
    query: AuthorizePermissionRequest,
  ): Promise<boolean> {
    const [decision] = await this.permissions.authorize([query], {
      credentials,
    });
    return decision.result === AuthorizeResult.ALLOW;
  }

  async require(
    credentials: BackstageCredentials,
    permission: BasicPermission,
  ): Promise<void> {
    if (!(await this.allows(credentials, { permission }))) {
      throw new NotAllowedError(`You lack the permission ${permission.name}`);
    }
  }

  /** A user's entity ref, or a service's subject. */
  nameOf({ principal }: BackstageCredentials): string {
    return (
      stringAt(principal, 'userEntityRef')?.toLocaleLowerCase('en-US') ??
      stringAt(principal, 'subject') ??
      'a service'
    );
  }

  isService(credentials: BackstageCredentials): boolean {
    return this.auth.isPrincipal(credentials, 'service');
  }

  /**
   * The credentials for reading the catalog on a caller's behalf. For a service
   * they are Capstan's own, because Backstage delegates a restricted token only
   * if it has every right in the catalog. Its restrictions on Capstan still apply.
   */
  async forCatalog(
    credentials: BackstageCredentials,
  ): Promise<{ credentials: BackstageCredentials }> {
    return {
      credentials: this.isService(credentials)
        ? await this.auth.getOwnServiceCredentials()
        : credentials,
    };
  }

  /** A user and the user's groups, in lower case. Nothing for a service. */
  async ownershipOf(
    credentials: BackstageCredentials,
  ): Promise<string[] | undefined> {
    if (this.isService(credentials)) return undefined;
    const info = await this.userInfo.getUserInfo(credentials);
    return [info.userEntityRef, ...info.ownershipEntityRefs].map(ref =>
      ref.toLocaleLowerCase('en-US'),
    );
  }

  /** The entity, if the catalog shows it to the caller. */
  async entity(
    credentials: BackstageCredentials,
    name: CompoundEntityRef,
  ): Promise<Entity> {
    const entity = await this.catalog.getEntityByRef(
      name,
      await this.forCatalog(credentials),
    );
    if (!entity)
      throw new NotFoundError(
        `${stringifyEntityRef(name)} is not in the catalog`,
      );
    return entity;
  }

  /** The entity, if the caller may read both it and its live data. */
  async readableEntity(
    credentials: BackstageCredentials,
    name: CompoundEntityRef,
  ): Promise<Entity> {
    const resourceRef = stringifyEntityRef(name);
    const permission = capstanEntityReadPermission;
    const [entity, isAllowed] = await Promise.all([
      this.entity(credentials, name),
      this.allows(credentials, { permission, resourceRef }),
    ]);
    if (!isAllowed)
      throw new NotAllowedError(
        `You lack the permission ${permission.name} on ${resourceRef}`,
      );
    return entity;
  }
}

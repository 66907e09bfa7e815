export interface Config {
  capstan?: {
    /** Environment names in the order that pages show them. Others follow by name. */
    environments?: string[];

    /**
     * Watch only these namespaces, so that Roles are enough. By default all are
     * watched, which needs a ClusterRole.
     */
    namespaces?: string[];

    /** Per-cluster settings. Listing a cluster here does not add it. */
    clusters?: Array<{
      /** As in `kubernetes.clusterLocatorMethods`, or the name of a kubeconfig context. */
      name: string;
      /** For workloads that neither name nor inherit an environment. */
      environment?: string;
      /** Replaces `capstan.namespaces` for this cluster. */
      namespaces?: string[];
    }>;

    /**
     * Clusters that are gone for good. They are not watched, and entities that
     * ran only there are removed. A cluster that is merely left out of the
     * configuration keeps its entities.
     */
    retiredClusters?: string[];

    removal?: {
      /** How long a deleted object keeps its entity, from 1 to 15. Default: 10. */
      graceSeconds?: number;
      /** How long entities are kept when a cluster is replaced, or loses most of them at once. Default: 86400. */
      holdSeconds?: number;
    };

    /** The rate limit for each user or service, on each replica. Default: 12000. */
    requestsPerMinute?: number;

    mirror?: {
      /** Objects in each page of a list. Default: 500. */
      pageSize?: number;
      /** The longest that a watch runs before it is renewed. Default: 300. */
      watchTimeoutSeconds?: number;
      /** How long to wait for a cluster's response to start or continue. Default: 30. */
      stallSeconds?: number;
      /** The longest that a withdrawn RBAC right, or a newly granted optional one, goes unnoticed. Default: 25. */
      accessCheckSeconds?: number;
    };

    workloads?: {
      /** When false, no workload is watched and existing entities stay as they are. Default: true. */
      enabled?: boolean;

      /** The prefix of the annotations that Capstan reads. Default: `farm.io`. */
      annotationPrefix?: string;

      /**
       * The owner of components that neither name nor inherit one. By default
       * it is the Group that is named like the workload's namespace.
       */
      defaultOwner?: string;

      /** More namespaced kinds whose objects can be components. Each needs list and watch rights. */
      extraKinds?: Array<{
        kind: string;
        /** Leave out for the core group. */
        group?: string;
        version: string;
        plural: string;
      }>;

      /** Makes components from workloads that have no `component` annotation. */
      adoption?: {
        /** Default: false. */
        enabled?: boolean;
        /** `*` stands for any text. Default: all, unless `includedNamespaceSelector` is set. */
        includedNamespaces?: string[];
        /** A label selector, such as `tier=apps`. It adds to `includedNamespaces`. */
        includedNamespaceSelector?: string;
        /** Exclusion wins. `*` stands for any text. Default: `['kube-*']`. */
        excludedNamespaces?: string[];
        /** A label selector. It adds to `excludedNamespaces`. */
        excludedNamespaceSelector?: string;
        /** The labels of workloads, Applications and Namespaces that give each field. The first that is there wins. */
        labels?: {
          /** Default: `['team', 'owner', 'toolkit.fluxcd.io/tenant']`. */
          owner?: string[];
          /** Default: `['app.kubernetes.io/part-of']`. */
          system?: string[];
          /** Default: none. */
          type?: string[];
          /** Default: none. */
          lifecycle?: string[];
        };
        /** With false, adopted workloads are regrouped and renamed whenever the rules say so. Default: true. */
        keepNames?: boolean;
      };

      /** Reads the annotations of TeraSky's kubernetes-ingestor. The keys and defaults are that plugin's. */
      terasky?: {
        /** Default: false. */
        enabled?: boolean;
        /** Default: `terasky.backstage.io`. */
        annotationPrefix?: string;
        /** Default: false. */
        onlyIngestAnnotatedResources?: boolean;
        /** `*` stands for any text. Default: none. */
        excludedNamespaces?: string[];
        /** Default: false. */
        inheritOwnerFromNamespace?: boolean;
        /** Default: `kubernetes-auto-ingested`. */
        defaultOwner?: string;
        /** Gives the APIs of XRDs and ResourceGraphDefinitions the type `crd`, and not `openapi`. Default: true. */
        ingestAPIsAsCRDs?: boolean;
        crossplane?: {
          /** Makes an entity of each composite that is not legacy. Default: true. */
          enabled?: boolean;
          claims?: {
            /** Makes an entity of each claim. Default: false. */
            ingestAllClaims?: boolean;
            /** Makes Resources of claims and composites, and not Components. Default: false. */
            ingestAsResources?: boolean;
          };
        };
        kro?: {
          /** Default: false. */
          enabled?: boolean;
          instances?: {
            /** With `kro.enabled`, makes an entity of each instance. Default: false. */
            ingestAllInstances?: boolean;
            /** Makes Resources, and not Components. Default: false. */
            ingestAsResources?: boolean;
          };
        };
      };

      /**
       * Limits the namespaces whose workloads may use an owner. An owner may have
       * several rules. An owner without a rule can be used from any namespace.
       */
      claims?: Array<{
        /** A Group's name, or a Group or User ref. */
        owner: string;
        /** `*` stands for any text. */
        namespaces: string[];
        /** The clusters in which those namespaces count. Default: all. */
        clusters?: string[];
      }>;

      catalogUrl?: {
        /**
         * Only URLs under these are read. This narrows what the integrations
         * and `backend.reading.allow` permit; an empty list permits nothing.
         */
        allowedPrefixes?: string[];
        /**
         * Any catalog-info file may include, and so publish, files under these
         * URLs. Otherwise it can include only files of its own repository.
         */
        sharedPrefixes?: string[];
        /** Which of these kinds a file may define, if `catalog.rules` agree. Default: none. */
        privilegedKinds?: Array<'Group' | 'User' | 'Template'>;
        /** How often each file is read again. Default: 120. */
        refreshSeconds?: number;
      };

      /** How often the catalog is compared with what Capstan wrote to it. Default: 30. */
      auditSeconds?: number;
    };

    operators?: {
      /**
       * When false, nothing is watched for operators, and their entities and
       * relations are removed. Default: true.
       */
      enabled?: boolean;
      /**
       * The API groups whose CRDs become entities. `*` stands for any text, and
       * `*.x` also matches `x`. Default: the CRDs of every identified operator
       * that has at most 50.
       */
      groups?: string[];
      /** Groups that never become entities. */
      excludedGroups?: string[];
      /** The most API entities, up to 2,000. Default: 200. */
      maxApis?: number;
      /** The catalog namespace of the entities. Changing it changes their refs. Default: `default`. */
      catalogNamespace?: string;
      /** The owner of groups that no rule in `owners` covers. Default: `platform`. */
      defaultOwner?: string;
      /** The first rule that matches sets the owner of an API and of its operator. */
      owners?: Array<{ groups: string[]; owner: string }>;
      /** Maps API groups to operator names. Overrides the built-in table. */
      knownOperators?: Array<{
        /** The entity's title, from which its name is made. */
        name: string;
        groups: string[];
        /** Limits it to these kinds. */
        kinds?: string[];
      }>;
      /** What to watch to identify operators. Needs deploy/opt-in/operator-evidence.yaml. */
      evidence?: {
        /** Default: true. */
        roles?: boolean;
        /** Default: true. */
        webhooks?: boolean;
      };
      instances?: {
        /**
         * The groups whose instances link components to operators. Needs
         * deploy/opt-in/operator-instances.yaml.
         * Default: `cert-manager.io`, `kafka.strimzi.io` and `monitoring.coreos.com`.
         */
        groups?: string[];
      };
      /**
       * Also reads CRDs in clusters that are limited to namespaces. Needs
       * deploy/opt-in/operators-namespaced.yaml. Default: false.
       */
      namespaceLimitedClusters?: boolean;
    };

    /** The record of each component's releases. It needs `rollouts.enabled`. */
    history?: {
      /** Default: true. */
      enabled?: boolean;
      /** How long a release is kept after the next one began. Default: 400. */
      retentionDays?: number;
    };

    /** DORA's figures. They need `history.enabled`. */
    metrics?: {
      leadTime?: {
        /** Looks up each release's commits on the hosts in `integrations`. Default: true. */
        enabled?: boolean;
        /** Only these repositories, or those under these addresses, are asked. Default: each entity's own. */
        repositories?: string[];
      };
    };

    rollouts?: {
      /**
       * When false, no ReplicaSet, AnalysisRun, Experiment or Application is
       * watched, and placements show only their health. Default: true.
       */
      enabled?: boolean;

      /** Lets owners act on their rollouts, workloads and deliveries. Each needs its role from deploy/opt-in. */
      actions?: {
        /** Default: false. */
        enabled?: boolean;
        /** The actions to offer on rollouts. Default: all. */
        allow?: Array<
          | 'promote'
          | 'promote-full'
          | 'abort'
          | 'retry'
          | 'pause'
          | 'resume'
          | 'restart'
        >;
        /**
         * `restart` a Deployment, StatefulSet or DaemonSet, and `run` a CronJob now.
         * Default: none.
         */
        allowWorkload?: Array<'restart' | 'run'>;
        /**
         * The delivery providers' actions to offer, each as `provider/action`. Argo CD
         * has `argocd/refresh`, `argocd/sync` and `argocd/sync-and-prune`. Flux has
         * `flux/reconcile`, `flux/suspend` and `flux/resume`.
         * Default: none.
         */
        allowDelivery?: string[];
      };

      /** Tells owners when a workload fails or a rollout waits for them, and when that ends. */
      notifications?: {
        /** Default: true. */
        enabled?: boolean;
        /**
         * How long pods must fail before their owner is told. A recovery must last
         * twice as long. Default: 30.
         */
        delaySeconds?: number;
      };

      flagger?: {
        /** When false, no Canary is watched, and a primary is a workload like any other. Default: true. */
        enabled?: boolean;
      };

      argocd?: {
        /** When false, no Application is watched. Default: true. */
        enabled?: boolean;
        /**
         * The labels by which Argo CD tracks resources, where it uses no annotation.
         * Default: `argocd.argoproj.io/instance` and `app.kubernetes.io/instance`.
         */
        instanceLabelKeys?: string[];
        /** Applications are found in every cluster. List an Argo CD only to add a link or destinations. */
        instances?: Array<{
          /** The cluster in which Argo CD runs. */
          cluster: string;
          /** Argo CD's own namespace, where a cluster has several. */
          namespace?: string;
          /** The address of Argo CD's UI. */
          url?: string;
          /** For clusters that Argo CD knows by another address or name than Backstage does. */
          destinations?: Array<{
            /** As in an Application's `spec.destination`. Give `server`, `name` or both. */
            server?: string;
            name?: string;
            /** The cluster's name in Backstage. */
            cluster: string;
          }>;
        }>;
      };

      flux?: {
        /** When false, none of Flux's kinds is watched. Default: true. */
        enabled?: boolean;
        /** The clusters whose Flux deploys to other clusters, through `spec.kubeConfig`. */
        hubs?: Array<{
          /** The hub's name in Backstage. */
          cluster: string;
          /** Capstan reads no kubeconfig, so say where each one leads. */
          destinations: Array<{
            /** The hub's namespace that holds the Kustomizations or HelmReleases. */
            namespace: string;
            /** As in `spec.kubeConfig.secretRef`. Give this or `configMapName`. */
            secretName?: string;
            /** For a Secret with several kubeconfigs. Default: any key. */
            key?: string;
            /** As in `spec.kubeConfig.configMapRef`. */
            configMapName?: string;
            /** The destination's name in Backstage. */
            cluster: string;
          }>;
        }>;
      };
    };

    /** The logs of pods. They need deploy/opt-in/logs.yaml. */
    /** Promotions and rollbacks through Git. They need `rollouts.enabled`. */
    promotions?: {
      /** Default: false. */
      enabled?: boolean;
      /** The environments that take rollbacks and, with `from`, promotions. */
      environments?: Array<{
        name: string;
        /** The environment that it is promoted from. */
        from?: string;
        /** How the change reaches the deployed branch. Default: `pull-request`. */
        mode?: 'pull-request' | 'commit';
        /** How long a version must have run in `from`. Default: 0. */
        soakSeconds?: number;
        /**
         * Set it if its registries have every image that those of `from` have. A promotion
         * then carries the tag and digest, and keeps the repository. Default: false.
         */
        mirroredRegistries?: boolean;
      }>;
      /** Where Capstan may write. */
      repositories?: Array<{
        /** The HTTP(S) remote, without credentials. */
        url: string;
        /** Other addresses by which deliveries name it, such as that of an SSH host. */
        aliases?: string[];
        /** The branches that may be changed. Default: any that a delivery follows. */
        branches?: string[];
        /** No file outside them is changed. Each must say whose it is, by a placeholder or by `owners`. */
        folders?: Array<
          | string
          | {
              /** May hold `{owner}`, `{namespace}`, `{environment}`, `{cluster}` and `*`. `/` is the whole repository. */
              path: string;
              /** The teams whose promotions may change it. */
              owners?: string[];
            }
        >;
        /** What every team's promotions may read, and none may change, such as common charts. */
        sharedFolders?: string[];
        /** Default: that of the host's integration. */
        username?: string;
        /**
         * May be a token. Default: that of the host's integration.
         * @visibility secret
         */
        password?: string;
      }>;
      /** Files or folders of policies, which the rendered result of a promotion must pass. */
      policies?: string[];
      /** The hosts that remote charts may be fetched from. */
      chartHosts?: string[];
      /** Of promotions, rollbacks and their dry runs, for each caller on each replica. Default: 30. */
      requestsPerMinute?: number;
    };

    logs?: {
      /** When false, no log is read, whatever Capstan's roles allow. Default: true. */
      enabled?: boolean;
      /**
       * When false, the permission `capstan.logs.read` alone decides: a user need
       * not be among the workload's owners, and a service may read too. Default: true.
       */
      ownersOnly?: boolean;
      /** The most that one request reads. Default: 16. */
      maxMiB?: number;
      /** How long one request may stay open. Default: 900. */
      maxSeconds?: number;
      /** How many logs one caller may have open on a replica. Default: 5. */
      maxStreamsPerUser?: number;
      /** How many logs may be open on a replica. Default: 100. */
      maxStreams?: number;
    };

    infrastructure?: {
      /** When false, no composition or instance is watched. Default: true. */
      enabled?: boolean;
      /**
       * When false, the permission `capstan.entity.read` alone decides who sees a
       * tree: a user need not be among its owners. Default: true.
       */
      ownersOnly?: boolean;
      crossplane?: {
        /** Default: true. */
        enabled?: boolean;
      };
      kro?: {
        /** Default: true. */
        enabled?: boolean;
      };
    };

    urls?: {
      /** When false, no Ingress, HTTPRoute, Gateway, ReferenceGrant or Route is watched. Default: true. */
      enabled?: boolean;
    };

    forms?: {
      /** When false, no Katalog is read and the forms' templates are removed. Default: true. */
      enabled?: boolean;
      /** The files that define forms, each by path or URL. If two define a target, the first wins. */
      katalogs?: Array<{
        /** Absolute, or relative to the backend's working directory. */
        path?: string;
        /** Needs an integration or an entry in `backend.reading.allow`. */
        url?: string;
      }>;
      /** The kinds that get a form from their schema. Each entry names one definition. */
      definitions?: Array<{
        /** A CompositeResourceDefinition. If it offers a claim, the form makes the claim. */
        xrd?: string;
        resourceGraphDefinition?: string;
        /** Any CustomResourceDefinition. */
        crd?: string;
        /** The id of a module's composition provider. */
        provider?: string;
        /** The name of that provider's definition. */
        name?: string;
        /** The form's name in the API and under `targets`. Default: the kind in lower case. */
        target?: string;
        /** Default: the kind. */
        title?: string;
        /** Default: the schema's. */
        description?: string;
        /** The tag of its template. */
        category?: string;
        /** Default: the version that is stored. */
        version?: string;
        /** A name, or a template such as `{{ .owner }}`. Default: the form asks. */
        namespace?: string;
        /** Crossplane's own fields to ask for, such as `writeConnectionSecretToRef`. */
        show?: string[];
        /** Fields to leave out, by their dotted path under `spec`. */
        hide?: string[];
      }>;
      /** How often each URL is read again. Paths are read every second. Default: 30. */
      refreshSeconds?: number;
      /** The owner of the templates. Default: `platform`. */
      templateOwner?: string;
      /** The limit for each caller, on each replica. Default: 60. */
      submissionsPerMinute?: number;
      /** Where CRDs are read and dry runs are made. Default: the first cluster that has the CRD. */
      cluster?: string;
      /** Where submissions are written. */
      git?: {
        /** An HTTP(S) remote. */
        url?: string;
        /** Default: the remote's default branch. */
        branch?: string;
        /** No file is written outside it. Default: `resources`. */
        folder?: string;
        /** Under the folder. Default: `{target}/{namespace}/{name}.yaml`. */
        file?: string;
        /** Default: `capstan`. */
        username?: string;
        /**
         * A password or token. Default: that of the host's integration.
         * @visibility secret
         */
        password?: string;
        /** Opens a pull request instead of pushing. Default: `none`. */
        pullRequest?: 'github' | 'gitlab' | 'gitea' | 'none';
      };
      /** Per-form settings. A target is a form's name in its Katalog. */
      targets?: Array<{
        target: string;
        /** Replaces `capstan.forms.cluster`. */
        cluster?: string;
        /** The field that names the component's owner. Default: `owner` or `team`, if the form has one. */
        ownerField?: string;
        /** Applies to the cluster instead of writing to Git. Needs deploy/opt-in/forms-apply.yaml. Default: false. */
        directApply?: boolean;
        /** Creates and reconciles the children of directly applied resources. Default: false. */
        controller?: boolean;
        /** Overrides keys of `capstan.forms.git`. With another `url`, only `folder` and `file` are inherited. */
        git?: {
          url?: string;
          branch?: string;
          folder?: string;
          file?: string;
          username?: string;
          /** @visibility secret */
          password?: string;
          pullRequest?: 'github' | 'gitlab' | 'gitea' | 'none';
        };
      }>;
    };

    microfrontends?: {
      /** When false, none of Polyfea's resources is watched, reconciled or served. Default: true. */
      enabled?: boolean;
      /** The catalog namespace of classes. Default: default. */
      catalogNamespace?: string;
      /** Owns the classes that name no owner. Default: platform. */
      defaultOwner?: string;
      controller?: {
        /** Writes the status of Polyfea's resources. Default: false. */
        enabled?: boolean;
        /** The clusters to write to. Default: all. */
        clusters?: string[];
      };
      server?: {
        /** Serves the shell on POLYFEA_WEB_SERVER_PORT, by default 8082. Default: false. */
        enabled?: boolean;
        /** The cluster whose microfrontends are served. */
        cluster?: string;
        /** The address that browsers use. Its hostname must not be the portal's. */
        url?: string;
        /** The address to listen on. Default: all. */
        listenHost?: string;
        /** The IP addresses and ranges whose role and X-Forwarded-Host headers are trusted. Default: none. */
        trustedProxies?: string[];
        proxy?: {
          /** Services under any other domain are refused. Default: svc.cluster.local. */
          clusterDomain?: string;
          /** The hosts that a `uri` or an ExternalName Service may name. Default: none. */
          allowedHosts?: string[];
          /** Whether a MicroFrontend may name a Service of another namespace. Default: false. */
          crossNamespaceServices?: boolean;
          /** Where Services are reached from outside the cluster. */
          addresses?: Array<{
            /** `namespace/name`. */
            service: string;
            /** Limits the entry to one port of the Service. */
            port?: number;
            url: string;
          }>;
          /** The time limit for one whole response. Default: 10. */
          timeoutSeconds?: number;
          /** The size limit for one response, in MiB. Default: 20. */
          maxMegabytes?: number;
        };
      };
    };
    policy?: {
      /** When false, no policy result is watched or served. Default: true. */
      enabled?: boolean;
      gatekeeper?: {
        /** Switch it off where constraints may not be read, as with Roles alone. Default: true. */
        enabled?: boolean;
      };
    };
  };
}

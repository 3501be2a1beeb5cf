# From the repository's root: docker build --file docker/Dockerfile --tag kolmo .
FROM node:26-slim AS build
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /opt
RUN mkdir /opt/kolmo && node scripts/print-lockfile.ts > /opt/kolmo/package-lock.json
WORKDIR /opt/kolmo
RUN echo '{}' > package.json && npm install --ignore-scripts --no-audit --no-fund ../kolmo-*.tgz

FROM node:26-slim
COPY --from=build /opt/kolmo/node_modules /opt/kolmo/node_modules
RUN install --directory --owner node --group node /data
# This makes /data/kolmo the data directory of every command.
ENV XDG_DATA_HOME=/data NODE_ENV=production PATH=/opt/kolmo/node_modules/.bin:$PATH
USER node
WORKDIR /data
VOLUME /data
EXPOSE 4000
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m \
  CMD ["node", "--eval", "fetch('http://127.0.0.1:4000/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["kolmo"]
CMD ["serve", "--host", "0.0.0.0"]

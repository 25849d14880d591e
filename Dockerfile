FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
# The `prepare` script needs the sources, which come later so that this layer is kept.
RUN npm ci --ignore-scripts
COPY . .
# The package has no lock file, which tells the command that there is nothing to install or build.
RUN npm run build \
  && tar --extract --gzip --file "$(npm pack --ignore-scripts --silent)" \
  && npm prune --omit=dev --ignore-scripts \
  && mv node_modules package/

FROM node:24-bookworm-slim
# For the process runtime: --build-arg PACKAGES="bubblewrap python3-numpy g++"
ARG PACKAGES=
RUN if [ -n "$PACKAGES" ]; then \
    apt-get update && apt-get install --yes --no-install-recommends $PACKAGES && rm -r /var/lib/apt/lists; \
  fi
COPY --from=build /source/package /opt/ramify
RUN node /opt/ramify/scripts/addon.js \
  && chmod +x /opt/ramify/scripts/ramify.js \
  && ln -s /opt/ramify/scripts/ramify.js /usr/local/bin/ramify \
  && install --directory --owner=node --group=node /data
USER node
WORKDIR /data
VOLUME /data
ENV HOST=0.0.0.0
EXPOSE 4300
ENTRYPOINT ["ramify"]
CMD ["serve"]

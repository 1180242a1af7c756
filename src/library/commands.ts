// Every command, in the order of the help: its spec, and the job that is loaded when it is called.
import * as dedupe from '../jobs/dedupe/specs.js';
import * as demo from '../jobs/demo/specs.js';
import * as inspect from '../jobs/inspect/specs.js';
import * as metro from '../jobs/metro/specs.js';
import * as parcels from '../jobs/parcels/specs.js';
import * as plates from '../jobs/plates/specs.js';
import * as setjoin from '../jobs/setjoin/specs.js';
import * as traces from '../jobs/traces/specs.js';
import { checked } from './checked.js';

// prettier-ignore
export const COMMANDS = {
  inspect: checked(inspect.INSPECT, async () => (await import('../jobs/inspect/inspect.js')).inspect),
  metroTrips: checked(metro.METRO_TRIPS, async () => (await import('../jobs/metro/trips.js')).metroTrips),
  metroCompanions: checked(metro.METRO_COMPANIONS, async () => (await import('../jobs/metro/companions.js')).metroCompanions),
  metroSimilar: checked(metro.METRO_SIMILAR, async () => (await import('../jobs/metro/similar.js')).metroSimilar),
  metroExplain: checked(metro.METRO_EXPLAIN, async () => (await import('../jobs/metro/explain.js')).metroExplain),
  metroFlows: checked(metro.METRO_FLOWS, async () => (await import('../jobs/metro/flows/flows.js')).metroFlows),
  metroStations: checked(metro.METRO_STATIONS, async () => (await import('../jobs/metro/stations.js')).metroStations),
  metroLoads: checked(metro.METRO_LOADS, async () => (await import('../jobs/metro/loads/loads.js')).metroLoads),
  metroJourneys: checked(metro.METRO_JOURNEYS, async () => (await import('../jobs/metro/journeys/journeys.js')).metroJourneys),
  metroCommutes: checked(metro.METRO_COMMUTES, async () => (await import('../jobs/metro/commutes.js')).metroCommutes),
  setjoin: checked(setjoin.SETJOIN, async () => (await import('../jobs/setjoin/setjoin.js')).setjoin),
  tracesConvert: checked(traces.TRACES_CONVERT, async () => (await import('../jobs/traces/convert.js')).tracesConvert),
  tracesTrips: checked(traces.TRACES_TRIPS, async () => (await import('../jobs/traces/trips.js')).tracesTrips),
  tracesStops: checked(traces.TRACES_STOPS, async () => (await import('../jobs/traces/stops.js')).tracesStops),
  tracesFlows: checked(traces.TRACES_FLOWS, async () => (await import('../jobs/traces/flows/flows.js')).tracesFlows),
  tracesMatch: checked(traces.TRACES_MATCH, async () => (await import('../jobs/traces/match/match.js')).tracesMatch),
  dedupe: checked(dedupe.DEDUPE, async () => (await import('../jobs/dedupe/dedupe.js')).dedupe),
  platesScan: checked(plates.PLATES_SCAN, async () => (await import('../jobs/plates/scan/scan.js')).platesScan),
  platesSections: checked(plates.PLATES_SECTIONS, async () => (await import('../jobs/plates/traffic/sections.js')).platesSections),
  platesTrips: checked(plates.PLATES_TRIPS, async () => (await import('../jobs/plates/traffic/trips.js')).platesTrips),
  platesTimes: checked(plates.PLATES_TIMES, async () => (await import('../jobs/plates/traffic/times.js')).platesTimes),
  platesFeed: checked(plates.PLATES_FEED, async () => (await import('../jobs/plates/feed/feed.js')).platesFeed),
  platesWatch: checked(plates.PLATES_WATCH, async () => (await import('../jobs/plates/watch/watch.js')).platesWatch),
  platesTopology: checked(plates.PLATES_TOPOLOGY, async () => (await import('../jobs/plates/storm/topology.js')).platesTopology),
  parcelsLoad: checked(parcels.PARCELS_LOAD, async () => (await import('../jobs/parcels/load.js')).parcelsLoad),
  parcelsQuery: checked(parcels.PARCELS_QUERY, async () => (await import('../jobs/parcels/query.js')).parcelsQuery),
  parcelsClip: checked(parcels.PARCELS_CLIP, async () => (await import('../jobs/parcels/clip/clip.js')).parcelsClip),
  parcelsAudit: checked(parcels.PARCELS_AUDIT, async () => (await import('../jobs/parcels/audit/audit.js')).parcelsAudit),
  parcelsWatch: checked(parcels.PARCELS_WATCH, async () => (await import('../jobs/parcels/watch/watch.js')).parcelsWatch),
  generateMetro: checked(metro.GENERATE_METRO, async () => (await import('../jobs/metro/generate/generate.js')).generateMetro),
  generateTraces: checked(traces.GENERATE_TRACES, async () => (await import('../jobs/traces/generate/generate.js')).generateTraces),
  generatePoints: checked(dedupe.GENERATE_POINTS, async () => (await import('../jobs/dedupe/generate/generate.js')).generatePoints),
  generatePlates: checked(plates.GENERATE_PLATES, async () => (await import('../jobs/plates/generate/generate.js')).generatePlates),
  generateParcels: checked(parcels.GENERATE_PARCELS, async () => (await import('../jobs/parcels/generate/generate.js')).generateParcels),
  demo: checked(demo.DEMO, async () => (await import('../jobs/demo/demo.js')).demo),
};

// The types name Node's streams, which a program does not have to ask for itself.
/// <reference types="node" preserve="true" />
import { COMMANDS } from './library/commands.js';

export const {
  inspect,
  metroTrips,
  metroCompanions,
  metroSimilar,
  metroExplain,
  metroFlows,
  metroStations,
  metroLoads,
  metroJourneys,
  metroCommutes,
  setjoin,
  tracesConvert,
  tracesTrips,
  tracesStops,
  tracesFlows,
  tracesMatch,
  dedupe,
  platesScan,
  platesSections,
  platesTrips,
  platesTimes,
  platesFeed,
  platesWatch,
  platesTopology,
  parcelsLoad,
  parcelsQuery,
  parcelsClip,
  parcelsAudit,
  parcelsWatch,
  generateMetro,
  generateTraces,
  generatePoints,
  generatePlates,
  generateParcels,
  demo,
} = COMMANDS;

export { CitytraceError } from './errors.js';
export type { GeoJsonFeature } from './formats/features/layer.js';
export type { DedupedRow, DuplicatePair } from './jobs/dedupe/dedupe.js';
export type { DedupeOptions, GeneratePointsOptions } from './jobs/dedupe/specs.js';
export type { DemoOptions } from './jobs/demo/specs.js';
export type { DemoStep } from './jobs/demo/step.js';
export type { Inspection } from './jobs/inspect/inspection.js';
export type { InspectOptions } from './jobs/inspect/specs.js';
export type { Commute } from './jobs/metro/commutes.js';
export type { CompanionPair } from './jobs/metro/companions/answer.js';
export type { EvidenceRow } from './jobs/metro/explain.js';
export type { Flow } from './jobs/metro/flows/flows.js';
export type { Tap } from './jobs/metro/generate/generate.js';
export type { SimilarPair } from './jobs/metro/join/answer.js';
export type { Journey } from './jobs/metro/journeys/journeys.js';
export type { SectionLoad } from './jobs/metro/loads/loads.js';
export type {
  GenerateMetroOptions,
  MetroCommutesOptions,
  MetroCompanionsOptions,
  MetroExplainOptions,
  MetroFlowsOptions,
  MetroJourneysOptions,
  MetroLoadsOptions,
  MetroOptions,
  MetroSimilarOptions,
  MetroStationsOptions,
} from './jobs/metro/specs.js';
export type { StationCount } from './jobs/metro/stations.js';
export type { Trip } from './jobs/metro/trips.js';
export type { AuditRow } from './jobs/parcels/audit/audit.js';
export type { ParcelTotal } from './jobs/parcels/clip/clip.js';
export type {
  GenerateParcelsOptions,
  ParcelsAuditOptions,
  ParcelsClipOptions,
  ParcelsLoadOptions,
  ParcelsQueryOptions,
  ParcelsWatchOptions,
} from './jobs/parcels/specs.js';
export type { Conflict } from './jobs/plates/conflict-rows.js';
export type { GeneratedRead } from './jobs/plates/generate/generate.js';
export type { Section } from './jobs/plates/traffic/sections.js';
export type {
  GeneratePlatesOptions,
  PlatesFeedOptions,
  PlatesScanOptions,
  PlatesSectionsOptions,
  PlatesTimesOptions,
  PlatesTopologyOptions,
  PlatesTripsOptions,
  PlatesWatchOptions,
} from './jobs/plates/specs.js';
export type { TravelTime } from './jobs/plates/traffic/times.js';
export type { PlateTrip } from './jobs/plates/traffic/trips.js';
export type { TrailRow } from './jobs/plates/trail.js';
export type { SetPair } from './jobs/setjoin/setjoin.js';
export type { SetjoinOptions } from './jobs/setjoin/specs.js';
export type { Fix } from './jobs/traces/convert.js';
export type { VehicleFlow } from './jobs/traces/flows/flows.js';
export type { RoadDriven } from './jobs/traces/match/match.js';
export type {
  GenerateTracesOptions,
  TracesConvertOptions,
  TracesFlowsOptions,
  TracesMatchOptions,
  TracesStopsOptions,
  TracesTripsOptions,
} from './jobs/traces/specs.js';
export type { Stop } from './jobs/traces/stops.js';
export type { TripFix, VehicleTrip } from './jobs/traces/trips.js';
export type { Progress, Result, Summary } from './run/options.js';
export type { Input } from './table/spec.js';

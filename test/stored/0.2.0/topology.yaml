{
  "name": "plates-citytrace",
  "config": {
    "topology.workers": 1,
    "topology.max.spout.pending": 5000,
    "topology.message.timeout.secs": 300
  },
  "components": [
    {
      "id": "builder",
      "className": "org.apache.storm.kafka.spout.KafkaSpoutConfig$Builder",
      "constructorArgs": [
        "localhost:9092",
        [
          "reads"
        ]
      ],
      "configMethods": [
        {
          "name": "setProp",
          "args": [
            "group.id",
            "citytrace-storm"
          ]
        },
        {
          "name": "setProp",
          "args": [
            "isolation.level",
            "read_committed"
          ]
        },
        {
          "name": "setProp",
          "args": [
            "security.protocol",
            "PLAINTEXT"
          ]
        },
        {
          "name": "setProp",
          "args": [
            "key.deserializer",
            "org.apache.kafka.common.serialization.StringDeserializer"
          ]
        },
        {
          "name": "setProp",
          "args": [
            "value.deserializer",
            "org.apache.kafka.common.serialization.StringDeserializer"
          ]
        }
      ]
    },
    {
      "id": "config",
      "className": "org.apache.storm.kafka.spout.KafkaSpoutConfig",
      "constructorArgs": [
        {
          "ref": "builder"
        }
      ]
    }
  ],
  "spouts": [
    {
      "id": "reads",
      "className": "org.apache.storm.kafka.spout.KafkaSpout",
      "constructorArgs": [
        {
          "ref": "config"
        }
      ],
      "parallelism": 1
    }
  ],
  "bolts": [
    {
      "id": "split",
      "className": "org.apache.storm.flux.wrappers.bolts.FluxShellBolt",
      "constructorArgs": [
        [
          "{{node}}",
          "{{dist}}/plates/storm/bolts.js",
          "split",
          "{{folder}}/settings.json"
        ],
        [
          "plate",
          "topic",
          "partition",
          "offset",
          "key",
          "value"
        ]
      ],
      "parallelism": 2
    },
    {
      "id": "speed",
      "className": "org.apache.storm.flux.wrappers.bolts.FluxShellBolt",
      "constructorArgs": [
        [
          "{{node}}",
          "{{dist}}/plates/storm/bolts.js",
          "speed",
          "{{folder}}/settings.json"
        ],
        [
          "conflicts"
        ]
      ],
      "parallelism": 2
    },
    {
      "id": "storage",
      "className": "org.apache.storm.flux.wrappers.bolts.FluxShellBolt",
      "constructorArgs": [
        [
          "{{node}}",
          "{{dist}}/plates/storm/bolts.js",
          "storage",
          "{{folder}}/settings.json"
        ],
        [
          "none"
        ]
      ],
      "parallelism": 1
    }
  ],
  "streams": [
    {
      "from": "reads",
      "to": "split",
      "grouping": {
        "type": "FIELDS",
        "args": [
          "partition"
        ]
      }
    },
    {
      "from": "split",
      "to": "speed",
      "grouping": {
        "type": "FIELDS",
        "args": [
          "plate"
        ]
      }
    },
    {
      "from": "speed",
      "to": "storage",
      "grouping": {
        "type": "GLOBAL"
      }
    }
  ]
}

"""What rulefold knows, as data: rules, skills, their graph, the agents, and the formats that it stores."""
